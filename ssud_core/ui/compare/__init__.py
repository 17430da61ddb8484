"""Compare: how do two or more parses differ, in settings, method, sentence, or from a gold tree?"""
