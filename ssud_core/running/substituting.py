"""What phrases, slots and frames share: their models, and what their results state."""

from ssud_core.base.progress import Progress
from ssud_core.base.settings import Settings
from ssud_core.errors import InputError, SettingError, excerpt
from ssud_core.model.lazy import LazyModel
from ssud_core.substitution.roles import Roles


def exact_roles(settings: Settings) -> Roles:
    """In fp32, whatever the trees are computed in: these results are small differences."""
    if not settings.reader.is_whole:
        raise SettingError("Phrases, slots and frames are tested on the whole model. Leave out cut and silence.")
    return Roles(settings, lambda _: "fp32")


def masked_proposer(roles: Roles, progress: Progress) -> LazyModel:
    roles.reader.files(progress)
    roles.proposer.require_masked("Filling a slot", progress)
    return roles.proposer


def stated_model(model: LazyModel, settings: Settings, progress: Progress) -> dict[str, str | int]:
    stated: dict[str, str | int] = {"model": model.name, "revision": model.files(progress).revision}
    stated |= model.spec.changes
    if "lang" in settings.changed:
        stated["lang"] = settings.lang
    return stated


def cannot_spell(model: str, words: str) -> InputError:
    return InputError(f"{model} cannot spell {excerpt(words)}. Leave it out, or choose another model.")
