"""The scripts that are written with no space between words."""

import re

HAN = "\u3005-\u3007\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U000323af"
KANA = "\u3041-\u30fa\u30fc-\u30ff\uff66-\uff9f"
UNSPACED = re.compile(f"[{HAN}{KANA}\u0e00-\u0fff\u1000-\u109f\u1780-\u17ff]")
"""A letter of Chinese, Japanese, Thai, Lao, Tibetan, Burmese or Khmer."""
