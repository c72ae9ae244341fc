"""Hugging Face encoders: one vector per word, however long the sentence or odd the word."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

from tempner.core.errors import TempnerError
from tempner.core.manifests import describe_folder
from tempner.core.placeholders import PLAIN_TEXT
from tempner.study.embeddings import Encoder

WEIGHTS = "*.safetensors"
_LONGEST_WINDOW = 512


def store_encoder(source: Encoder, folder: Path) -> None:
    from transformers import AutoModel, AutoTokenizer

    name = str(source.hub or source.path)
    try:
        tokenizer = AutoTokenizer.from_pretrained(
            name, revision=source.revision, add_prefix_space=True
        )
        # A pooler that the checkpoint lacks is filled at random, and must not change the content.
        torch.manual_seed(0)
        model = AutoModel.from_pretrained(name, revision=source.revision)
    except Exception as error:  # The hub, its formats and its tokenisers share no error class.
        raise TempnerError(
            f"the encoder {name} could not be loaded ({str(error).splitlines()[0]})",
            remedy="Check its name, or save it elsewhere and give that folder as `path`.",
        ) from error
    if not tokenizer.is_fast:
        raise TempnerError(f"the encoder {name} has no fast tokeniser, which words' offsets need")
    tokenizer.save_pretrained(folder)
    model.save_pretrained(folder)
    describe_folder(
        folder, {"model": source.hub or Path(name).name, "revision": source.revision or "local"}
    )


class WordEncoder(nn.Module):
    """Frozen, a word is the mean of all layers at its first piece; fine-tuned, the last layer."""

    def __init__(self, folder: Path, *, frozen: bool, pretrained: bool = True) -> None:
        from transformers import AutoConfig, AutoModel, AutoTokenizer

        super().__init__()
        self.frozen = frozen
        # Unless told, transformers 4.57 takes any large stored vocabulary for Mistral's, and warns.
        self.tokenizer: Any = AutoTokenizer.from_pretrained(
            folder, add_prefix_space=True, fix_mistral_regex=False
        )
        config = AutoConfig.from_pretrained(folder)
        self.model: Any = (
            AutoModel.from_pretrained(folder) if pretrained else AutoModel.from_config(config)
        ).float()
        self.width: int = config.hidden_size
        frame = self.tokenizer.build_inputs_with_special_tokens([-1])
        self._opening, self._closing = frame[: frame.index(-1)], frame[frame.index(-1) + 1 :]
        # RoBERTa's first two positions are reserved.
        positions = getattr(config, "max_position_embeddings", _LONGEST_WINDOW + 2) - 2
        longest = min(positions, self.tokenizer.model_max_length, _LONGEST_WINDOW)
        self._window: int = longest - len(frame) + 1

    def forward(self, sentences: Sequence[Sequence[str]]) -> Tensor:
        """[all tokens, width]"""
        windows: list[list[int]] = []
        rows, places = [], []
        for pieces, firsts in self._pieces(sentences):
            for start, inside in _windows(len(pieces), firsts, self._window):
                rows += [len(windows)] * len(inside)
                places += [len(self._opening) + first - start for first in inside]
                windows.append(self._opening + pieces[start : start + self._window] + self._closing)
        longest = max(map(len, windows))
        padding = self.tokenizer.pad_token_id or 0
        device = self.model.device
        ids = torch.tensor([w + [padding] * (longest - len(w)) for w in windows], device=device)
        mask = torch.tensor(
            [[1] * len(w) + [0] * (longest - len(w)) for w in windows], device=device
        )
        output = self.model(input_ids=ids, attention_mask=mask, output_hidden_states=self.frozen)
        layers = output.hidden_states if self.frozen else [output.last_hidden_state]
        return torch.stack([layer[rows, places].float() for layer in layers]).mean(dim=0)

    def _pieces(self, sentences: Sequence[Sequence[str]]) -> Iterator[tuple[list[int], list[int]]]:
        """Each sentence's piece ids, and where each word's first piece is."""
        words = [[PLAIN_TEXT.get(token, token) for token in tokens] for tokens in sentences]
        encoded = self.tokenizer(
            words, is_split_into_words=True, add_special_tokens=False, verbose=False
        )
        for index, tokens in enumerate(sentences):
            by_word: list[list[int]] = [[] for _ in tokens]
            for piece, word in zip(
                encoded["input_ids"][index], encoded.word_ids(index), strict=True
            ):
                by_word[word].append(piece)
            pieces: list[int] = []
            firsts = []
            for own in by_word:
                firsts.append(len(pieces))
                # BERT's tokeniser swallows zero-width characters whole.
                pieces += own or [self.tokenizer.unk_token_id or 0]
            yield pieces, firsts


def _windows(length: int, firsts: list[int], window: int) -> Iterator[tuple[int, list[int]]]:
    """Overlapping windows, and the first pieces that each answers for: those away from its cuts."""
    margin = window // 4
    done = 0
    while done < len(firsts):
        start = max(0, min(firsts[done] - margin, length - window))
        limit = length if start + window >= length else start + window - margin
        inside = [first for first in firsts[done : done + window] if first < limit]
        yield start, inside
        done += len(inside)
