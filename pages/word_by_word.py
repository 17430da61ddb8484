"""The Word by word page."""

from ssud_core.ui import shell, word_by_word

shell.run("Word by word", word_by_word.show)
