"""What the readers understood of some files, with an override for each guess."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from pages.widgets.display import plain
from pages.widgets.state import showing
from precise_core.errors import PreciseError
from precise_core.formats.reading import Guess, Preview
from precise_core.progress import Progress

Understand = Callable[[dict[str, str], Progress], Preview]


@dataclass
class Form:
    """One set of files and the answers so far. They are read again only when those change."""

    inputs: str
    answers: dict[str, str] = field(default_factory=dict)
    read_with: object = None
    preview: Preview | None = None
    """The last one that could be made, so that an answer which fails can be taken back."""
    fault: str = ""


def preview_form(
    key: str, inputs: object, understand: Understand, setting: object = None
) -> Preview | None:
    """Show the questions and the guesses. Gives the preview once nothing stands in its way.

    The answers are forgotten when `inputs` changes. A new `setting` keeps them, and reads again.
    """
    form = st.session_state.get(f"{key}_form")
    if form is None or form.inputs != repr(inputs):
        form = st.session_state[f"{key}_form"] = Form(repr(inputs))
    slot = st.empty()
    if form.read_with != (form.answers, setting):
        try:
            form.preview = understand(
                dict(form.answers), lambda share, text: _report(slot, share, text)
            )
            form.fault = ""
        except PreciseError as error:
            form.fault = str(error)
        form.read_with = (dict(form.answers), setting)
        slot.empty()
    if form.fault:
        slot.error(plain(form.fault), icon=":material/error:")
    if form.preview:
        _show_guesses(form, form.preview.guesses, key)
    if form.answers:
        st.button(
            "Undo my choices",
            key=f"{key}_undo",
            type="tertiary",
            icon=":material/undo:",
            on_click=form.answers.clear,
        )
    return form.preview if form.preview and form.preview.cohort and not form.fault else None


def forget_preview(key: str) -> None:
    st.session_state.pop(f"{key}_form", None)


def show_notes(notes: Sequence[str]) -> None:
    if notes:
        st.markdown("\n".join(f"- {plain(note)}" for note in notes))


def show_facts(facts: dict[str, str]) -> None:
    """A label and its text on each line, leaving out those with nothing to say."""
    with st.container(gap="xsmall"):
        for label, text in facts.items():
            if text:
                with st.container(horizontal=True, wrap=False):
                    st.markdown(f":gray[{label}]", width=110)
                    st.markdown(plain(text), width="stretch")


def _report(slot: DeltaGenerator, share: float, text: str) -> None:
    slot.progress(min(max(share, 0.0), 1.0), plain(text))


def _show_guesses(form: Form, guesses: Sequence[Guess], key: str) -> None:
    questions = [guess for guess in guesses if guess.value is None]
    decided = [guess for guess in guesses if guess.value is not None]
    if questions:
        with st.container(border=True):
            st.markdown(
                ":orange[:material/help:] **The files leave this open.** "
                "Nothing is saved until you have answered."
            )
            _controls(form, questions, key, columns=2)
    if main := [guess for guess in decided if not guess.detail]:
        with st.container(border=True):
            st.markdown("**What was understood** :gray[Change anything that is wrong.]")
            _controls(form, main, key)
    if details := [guess for guess in decided if guess.detail]:
        with st.expander("Separators, header rows and other details"):
            _controls(form, details, key)


def _controls(form: Form, guesses: Sequence[Guess], key: str, columns: int = 3) -> None:
    grid = st.grid(columns)
    for guess in guesses:
        with grid.container(gap="xxsmall"):
            _control(form, guess, key)


def _control(form: Form, guess: Guess, key: str) -> None:
    def answer(text: str | None) -> None:
        if text:
            form.answers[guess.key] = text
        else:
            form.answers.pop(guess.key, None)

    value = form.answers.get(guess.key, guess.value) if form.fault else guess.value
    tied = showing(f"{key}_guess_{guess.key}", value, answer)
    if guess.options:
        st.selectbox(plain(guess.label), guess.options, index=None, placeholder="Choose", **tied)
    else:
        st.text_input(plain(guess.label), **tied)
    if guess.reason:
        st.caption(plain(guess.reason[0].upper() + guess.reason[1:]))
