"""Explore: what tree does the model give my sentence, how sure is it, and what does substitution change?"""
