"""Substitute: is this a phrase, what goes in this slot, and which words fit which frames?"""
