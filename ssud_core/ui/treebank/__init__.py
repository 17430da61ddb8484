"""Treebank: how good is it on my corpus, where does it fail, and can I have all the trees?"""
