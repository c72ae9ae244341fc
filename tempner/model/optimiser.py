"""Clipped updates of dense weights, and of just those word vectors that a batch used."""

from collections.abc import Mapping

import torch
from torch import Tensor, nn

from tempner.study.recipes import Training


class Optimiser:
    def __init__(self, module: nn.Module, settings: Training) -> None:
        self._settings = settings
        named = dict(module.named_parameters())
        self._sparse = [p for name, p in named.items() if name.endswith(".words.weight")]
        encoder = [p for name, p in named.items() if ".encoder." in name]
        special = {id(p) for p in self._sparse + encoder}
        own = [p for p in named.values() if id(p) not in special]
        self._dense = own + encoder
        rate = settings.learning_rate
        groups = [
            {"params": own, "lr": rate},
            {"params": encoder, "lr": settings.encoder_learning_rate},
        ]
        self._optimisers: list[torch.optim.Optimizer]
        if settings.optimizer == "sgd":
            self._optimisers = [torch.optim.SGD([*groups, {"params": self._sparse, "lr": rate}])]
        else:
            self._optimisers = [torch.optim.Adam(groups, fused=True)]
            if self._sparse:
                self._optimisers.append(torch.optim.SparseAdam(self._sparse, lr=rate))
        self._groups = [(g, g["lr"]) for o in self._optimisers for g in o.param_groups]

    def step(self, rate_factor: float) -> None:
        gradients = [p.grad for p in self._dense if p.grad is not None]
        for table in self._sparse:
            assert table.grad is not None
            table.grad = table.grad.coalesce()
            gradients.append(table.grad.values())
        norm = nn.utils.get_total_norm(gradients, foreach=True)
        torch._foreach_mul_(gradients, (self._settings.clip / (norm + 1e-6)).clamp(max=1))
        for group, rate in self._groups:
            group["lr"] = rate * rate_factor
        for optimiser in self._optimisers:
            optimiser.step()
            optimiser.zero_grad()

    def state_dict(self) -> dict[str, Tensor]:
        return {
            f"{number}.{parameter}.{name}": torch.as_tensor(value)
            for number, optimiser in enumerate(self._optimisers)
            for parameter, state in optimiser.state_dict()["state"].items()
            for name, value in state.items()
            if value is not None
        }

    def load_state_dict(self, tensors: Mapping[str, Tensor]) -> None:
        states = [optimiser.state_dict() for optimiser in self._optimisers]
        for key, value in tensors.items():
            number, parameter, name = key.split(".")
            # SparseAdam counts its steps in a plain integer.
            plain = not value.is_floating_point()
            state = states[int(number)]["state"].setdefault(int(parameter), {})
            state[name] = int(value) if plain else value.clone()
        for optimiser, state in zip(self._optimisers, states, strict=True):
            optimiser.load_state_dict(state)
