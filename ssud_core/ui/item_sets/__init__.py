"""Item sets: across my conditions and models, how do the link and the surprisal differ?"""
