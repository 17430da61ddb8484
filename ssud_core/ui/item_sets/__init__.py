"""Item sets: across my conditions, how often are these two words linked?"""
