"""Changing a saved model in place."""

import json
from pathlib import Path

import safetensors.torch


def change_weights(folder, ending, change):
    """Of the one tensor whose name ends so."""
    path = Path(folder) / "model.safetensors"
    weights = safetensors.torch.load(path.read_bytes())
    [name] = [name for name in weights if name.endswith(ending)]
    weights[name] = change(weights[name]).contiguous()
    path.unlink()  # a loaded model maps the old file
    path.write_bytes(safetensors.torch.save(weights, {"format": "pt"}))
    return str(folder)


def change_config(folder, **changes):
    path = Path(folder) / "config.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))
    return str(folder)
