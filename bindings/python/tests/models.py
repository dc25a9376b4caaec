"""Small models for the tests of init_."""

import torch
import transformers
from torch import nn
from torch.nn.utils.parametrizations import spectral_norm, weight_norm

TEXT = {"vocab_size": 2001, "hidden_size": 66, "num_hidden_layers": 2, "num_attention_heads": 3}
WIDE = {"intermediate_size": 130, "pad_token_id": 1500, "bos_token_id": 0, "eos_token_id": 0}
PUBLISHED = {
    "gpt2": lambda: transformers.GPT2LMHeadModel(transformers.GPT2Config(**TEXT, **WIDE)),
    "llama": lambda: transformers.LlamaForCausalLM(transformers.LlamaConfig(**TEXT, **WIDE)),
    "bert": lambda: transformers.BertForMaskedLM(transformers.BertConfig(**TEXT, **WIDE)),
    "resnet": lambda: transformers.ResNetForImageClassification(
        transformers.ResNetConfig(hidden_sizes=[24, 44], depths=[1, 2], num_labels=101)
    ),
}


class Habits(nn.Module):
    """The ways in which people write initialisers."""

    def __init__(self):
        super().__init__()
        for name in [
            "gates",
            "cut",
            "scaled",
            "assigned",
            "rebound",
            "eye",
            "flat",
            "heads",
            "noisy",
            "copied",
            "turned",
        ]:
            self.register_parameter(name, nn.Parameter(torch.empty(30, 21)))
        self.register_buffer("steps", torch.empty(5, dtype=torch.int64))
        self.lstm = nn.LSTM(3, 5)
        self.normed = weight_norm(nn.Conv1d(3, 7, 2))
        self.bounded = spectral_norm(nn.Linear(9, 10))
        self.reset_parameters()

    @torch.no_grad()
    def reset_parameters(self):
        for gate in self.gates.chunk(3):
            nn.init.xavier_uniform_(gate)
        self.gates[10:20, 1::2] = 0
        nn.init.trunc_normal_(self.cut, std=1, a=0, b=1)
        self.scaled.data.uniform_(1, 2).mul_(3).add_(torch.arange(21.0)).clamp_(max=20)
        self.assigned.data = torch.randn(30, 21) * 5
        self.rebound.copy_(torch.rand_like(self.rebound) + torch.rand_like(self.rebound))
        nn.init.eye_(self.eye)
        self.flat.view(-1).copy_(torch.arange(630.0))
        self.heads.view(3, 10, 21).normal_()[1].fill_(7)
        self.noisy.normal_().add_(torch.empty_like(self.noisy).normal_())
        self.copied.copy_(self.noisy)
        nn.init.orthogonal_(self.turned)
        self.steps.copy_(torch.arange(5))
        self.lstm.bias_ih_l0[5:10].fill_(1)


def on_meta(build):
    with torch.device("meta"):
        return build()


def tensors_of(model):
    named = (*model.named_parameters(remove_duplicate=False), *model.named_buffers())
    return {name: value.detach() for name, value in named}
