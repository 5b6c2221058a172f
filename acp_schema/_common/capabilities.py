"""What a peer says about itself in `initialize`. For most capabilities, presence is the whole signal."""

from typing import Annotated

from acp_schema._model.features import (
    ARCHIVE,
    FORK,
    OPTIONS,
    PROVIDERS,
    QUOTA,
    STATUS,
    SUGGESTIONS,
    SYSTEM_PROMPT,
)
from acp_schema._model.markers import DefaultOnError, Lenient, Requires
from acp_schema._model.wire import Extensible, wire

__all__ = [
    "AuthStatusCapabilities",
    "ElicitationCapabilities",
    "ElicitationFormCapabilities",
    "ElicitationUrlCapabilities",
    "Implementation",
    "PromptSuggestionsAudioCapabilities",
    "PromptSuggestionsCapabilities",
    "PromptSuggestionsEmbeddedContextCapabilities",
    "PromptSuggestionsImageCapabilities",
    "ProvidersCapabilities",
    "QuotaCapabilities",
    "SessionAdditionalDirectoriesCapabilities",
    "SessionArchiveCapabilities",
    "SessionDeleteCapabilities",
    "SessionForkCapabilities",
    "SessionOptionsCapabilities",
    "SessionStatusCapabilities",
    "SessionSystemPromptCapabilities",
    "SessionSystemPromptModeCapabilities",
    "SessionSystemPromptOverrideCapabilities",
    "SessionTitleCapabilities",
]


@wire
class Implementation(Extensible):
    """The program at one end of the connection."""

    name: str
    """A name for programs to match on."""
    version: str
    title: Lenient[str | None] = None
    """A name for people to read."""


@wire(Requires(SYSTEM_PROMPT))
class SessionSystemPromptOverrideCapabilities(Extensible):
    """The agent lets a system prompt replace its built-in instructions."""


@wire(Requires(SYSTEM_PROMPT))
class SessionSystemPromptModeCapabilities(Extensible):
    """The system prompt modes that the agent takes besides `append`."""

    override: Lenient[SessionSystemPromptOverrideCapabilities | None] = None


@wire(Requires(SYSTEM_PROMPT))
class SessionSystemPromptCapabilities(Extensible):
    """The agent takes a system prompt of text blocks in `append` mode."""

    mode: Lenient[SessionSystemPromptModeCapabilities | None] = None
    """Further modes. A malformed value means `append` only."""


@wire
class SessionDeleteCapabilities(Extensible):
    """The agent serves `session/delete`."""


@wire
class SessionAdditionalDirectoriesCapabilities(Extensible):
    """The agent lets a session work in directories besides `cwd`."""


@wire(Requires(FORK))
class SessionForkCapabilities(Extensible):
    """The agent serves `session/fork`."""


@wire(Requires(ARCHIVE))
class SessionArchiveCapabilities(Extensible):
    """The agent serves `session/archive` and `session/unarchive`."""


@wire(Requires(STATUS))
class SessionStatusCapabilities(Extensible):
    """The agent serves `session/status`."""


@wire(Requires(OPTIONS))
class SessionOptionsCapabilities(Extensible):
    """The agent serves `session/options`, and takes settings when a session is set up."""


@wire
class SessionTitleCapabilities(Extensible):
    """The agent serves `session/set_title`."""


@wire
class CommonSessionCapabilities(Extensible):
    delete: Lenient[SessionDeleteCapabilities | None] = None
    additional_directories: Lenient[SessionAdditionalDirectoriesCapabilities | None] = None
    title: Lenient[SessionTitleCapabilities | None] = None
    system_prompt: Annotated[
        SessionSystemPromptCapabilities | None, DefaultOnError, Requires(SYSTEM_PROMPT)
    ] = None
    """Without this, a client must not send a system prompt. Ask `system_prompt.supports`."""
    fork: Annotated[SessionForkCapabilities | None, DefaultOnError, Requires(FORK)] = None
    archive: Annotated[SessionArchiveCapabilities | None, DefaultOnError, Requires(ARCHIVE)] = None
    status: Annotated[SessionStatusCapabilities | None, DefaultOnError, Requires(STATUS)] = None
    options: Annotated[SessionOptionsCapabilities | None, DefaultOnError, Requires(OPTIONS)] = None


@wire
class AuthStatusCapabilities(Extensible):
    """The agent serves `auth/status`."""


@wire(Requires(PROVIDERS))
class ProvidersCapabilities(Extensible):
    """The agent serves the `providers/` methods."""


@wire(Requires(QUOTA))
class QuotaCapabilities(Extensible):
    """The agent serves `quota/status`."""


@wire
class ElicitationFormCapabilities(Extensible):
    """The client can show a form."""


@wire
class ElicitationUrlCapabilities(Extensible):
    """The client can send the user to a URL."""


@wire
class ElicitationCapabilities(Extensible):
    """The ways in which the client can ask the user for input."""

    form: Lenient[ElicitationFormCapabilities | None] = None
    url: Lenient[ElicitationUrlCapabilities | None] = None


@wire(Requires(SUGGESTIONS))
class PromptSuggestionsImageCapabilities(Extensible):
    """A suggested prompt may hold images."""


@wire(Requires(SUGGESTIONS))
class PromptSuggestionsAudioCapabilities(Extensible):
    """A suggested prompt may hold audio."""


@wire(Requires(SUGGESTIONS))
class PromptSuggestionsEmbeddedContextCapabilities(Extensible):
    """A suggested prompt may hold embedded resources."""


@wire(Requires(SUGGESTIONS))
class PromptSuggestionsCapabilities(Extensible):
    """The client shows prompts that the agent suggests."""

    image: Lenient[PromptSuggestionsImageCapabilities | None] = None
    audio: Lenient[PromptSuggestionsAudioCapabilities | None] = None
    embedded_context: Lenient[PromptSuggestionsEmbeddedContextCapabilities | None] = None
