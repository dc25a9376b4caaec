"""dlrand.torch.init_."""

import copy
import functools
import math
from pathlib import Path

import pytest
from common import run_python

import dlrand

torch = pytest.importorskip("torch")
pytest.importorskip("transformers")
from models import PUBLISHED, Habits, on_meta, tensors_of  # noqa: E402

ours, nn = dlrand.torch, torch.nn
KEY = ours.key(42)
assert_equal = functools.partial(torch.testing.assert_close, rtol=0, atol=0)


def spoiled(model):
    for value in tensors_of(model).values():
        value.data.fill_(9)
    return model


def assert_same_laws(model, authors):
    expected = tensors_of(authors)
    for name, actual in tensors_of(model).items():
        theirs = expected[name].double()
        if name in dict(authors.named_buffers()) or theirs.std() == 0:
            assert_equal(actual, expected[name], msg=name)
            continue
        error = theirs.std() / math.sqrt(theirs.numel())
        assert abs(actual.mean() - theirs.mean()) < 5 * math.sqrt(2) * error, name
        assert abs(actual.std() - theirs.std()) < 5 * error, name
        assert_equal((actual == 0).all(-1), (theirs == 0).all(-1), msg=name)


@pytest.mark.parametrize("name", PUBLISHED)
def test_published_models_get_their_own_laws_however_they_are_built(name):
    torch.manual_seed(0)
    build = PUBLISHED[name]
    authors, eager = build(), spoiled(build())
    state = torch.get_rng_state()
    assert_same_laws(ours.init_(eager, KEY), authors)
    assert_equal(torch.get_rng_state(), state)
    for model in (on_meta(build), spoiled(on_meta(build).to_empty(device="cpu"))):
        ours.init_(model, KEY)
        assert_equal(tensors_of(model), tensors_of(eager))
        assert len(list(model.parameters())) == len(list(authors.parameters()))


def test_gpt2s_first_loss():
    model, tokens = ours.init_(on_meta(PUBLISHED["gpt2"]), KEY), torch.arange(128).view(2, -1)
    assert model.lm_head.weight is model.transformer.wte.weight
    assert model.eval()(tokens, labels=tokens).loss.item() == pytest.approx(7.6, abs=0.1)


def test_sharded_models_have_the_same_bytes():
    assert run_python(Path(__file__).with_name("init_on_ranks.py")) == "passed\n"


def test_pytorchs_larger_modules():
    def build():
        encoder = nn.Transformer(32, 2, 1, 1, 48, batch_first=True)
        return nn.ModuleList([encoder, nn.GRU(20, 30), nn.BatchNorm1d(4), nn.PReLU(3)])

    torch.manual_seed(0)
    model = ours.init_(on_meta(build), KEY)
    assert_same_laws(model, build())
    assert model[1](torch.ones(2, 20))[0].isfinite().all()


@pytest.mark.parametrize("dtype", [torch.float32, torch.float64])
def test_plain_layers_are_drawn_by_name_as_in_the_first_release(dtype):
    layers = {"conv": nn.Conv2d(3, 5, 3), "lstm": nn.LSTM(2, 7), "norm": nn.LayerNorm(3)}
    layers |= {f"linear{n}": nn.Linear(n, 2) for n in (*range(1, 60), 768, 4096)}
    model = nn.ModuleDict({**layers, "embedding": nn.Embedding(5, 3, padding_idx=2)}).to(dtype)
    for name, value in ours.init_(spoiled(model), KEY).named_parameters():
        owner, key = model[name.partition(".")[0]], ours.fold_in(KEY, name)
        if isinstance(owner, nn.Embedding):
            expected = ours.normal(key, like=value).index_fill(0, torch.tensor(2), 0)
        elif isinstance(owner, nn.LayerNorm):
            expected = torch.full_like(value, name.endswith("weight"))
        else:
            bound = 1 / math.sqrt(7 if isinstance(owner, nn.LSTM) else owner.weight[0].numel())
            expected = ours.uniform(key, like=value, low=-bound, high=bound)
        # PyTorch's own bound may differ in a float64's last bit.
        torch.testing.assert_close(value, expected, rtol=0, atol=1e-15 * (dtype == torch.float64))


def test_the_ways_people_write_initialisers():
    model = ours.init_(spoiled(Habits()), KEY)
    assert_equal(tensors_of(ours.init_(on_meta(Habits), KEY)), tensors_of(model))
    assert (model.gates == 0).nonzero().tolist() == [
        [row, column] for row in range(10, 20) for column in range(1, 21, 2)
    ]
    assert model.gates.unique().numel() == 531
    assert 0.43 < model.gates.abs().max() < math.sqrt(6 / 31)
    assert_equal(
        model.cut, ours.truncated_normal(ours.fold_in(KEY, "cut"), (30, 21), low=0, high=1)
    )
    scaled = ours.uniform(ours.fold_in(KEY, "scaled"), 30, 21, low=1, high=2)
    assert_equal(model.scaled, (scaled * 3 + torch.arange(21.0)).clamp(max=20))
    assert_equal(model.eye, torch.eye(30, 21))
    assert_equal(model.flat.flatten(), torch.arange(630.0))
    assert (model.heads == 7).all(1).tolist() == [False] * 10 + [True] * 10 + [False] * 10
    assert_equal(model.copied, model.noisy)
    # Two draws that shared a key would add up to a wider law.
    for value, deviation in ((model.noisy, 2**0.5), (model.rebound, 6**-0.5), (model.assigned, 5)):
        assert value.std().item() == pytest.approx(deviation, rel=0.1)
    torch.testing.assert_close(model.turned.T @ model.turned, torch.eye(21))
    assert (model.lstm.bias_ih_l0 == 1).nonzero().flatten().tolist() == [5, 6, 7, 8, 9]
    assert model.steps.tolist() == [0, 1, 2, 3, 4]


def initialised_by(function, shape=(200, 100)):
    class Custom(nn.Module):
        def __init__(self):
            super().__init__()
            self.weight = nn.Parameter(torch.zeros(shape))

        def reset_parameters(self):
            function(self)

    return Custom()


@pytest.mark.parametrize(
    "function",
    [
        lambda m: m.weight.exponential_(4),
        lambda m: m.weight.copy_(torch.rand_like(m.weight * 2)),
        lambda m: m.weight.log_normal_(0, 0.2),
        lambda m: m.weight.cauchy_(1, 2).clamp_(-5, 5),
        lambda m: m.weight.bernoulli_(0.2),
        lambda m: m.weight.bernoulli_(torch.full((100,), 0.2)),
        lambda m: m.weight.random_(3, 9),
        lambda m: m.weight.copy_(torch.randint(5, m.weight.shape)),
        lambda m: m.weight.copy_(torch.normal(2.0, 3.0, m.weight.shape)),
        lambda m: m.weight.copy_(torch.normal(torch.ones(200, 100), 3.0)),
        lambda m: m.weight.normal_().div_(m.weight.norm(dim=0)),
        lambda m: m.weight.uniform_(-0.9, 0.9).erfinv_(),
        lambda m: m.weight.copy_(m.weight.normal_().clone() - m.weight.normal_()),
        lambda m: nn.init.sparse_(m.weight, 0.5, 1),
        lambda m: torch.rand(200, 100, out=m.weight.data),
        lambda m: torch.mul(torch.rand(200, 100), 2, out=m.weight.data),
        lambda m: setattr(m, "weight", nn.Parameter(torch.rand(200, 100) + 3)),
    ],
)
def test_other_laws_follow_the_key(function):
    torch.manual_seed(0)
    authors, model = initialised_by(function), initialised_by(function)
    weight = model.weight
    with torch.no_grad():
        authors.reset_parameters()
    assert_same_laws(ours.init_(model, KEY), authors)
    assert model.weight is weight
    assert_equal(ours.init_(initialised_by(function), KEY).weight, weight)
    assert not torch.equal(ours.init_(authors, ours.key(1)).weight, weight)


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (lambda m: None, "no initialiser sets all of 1.weight"),
        (lambda m: m.weight[1:].normal_(), "no initialiser sets all of 1.weight"),
        (lambda m: m.weight.copy_(m.weight * 2), "made from 1.weight before"),
        (lambda m: m.weight.mul_(0.5), "no initialiser sets all of 1.weight"),
        (lambda m: m.weight.fill_(m.weight.mean()), "reads 1.weight before"),
        (lambda m: m.weight.normal_(torch.nan), "mean is nan"),
        (lambda m: m.weight.copy_(torch.poisson(torch.ones(100))), "calls aten.poisson"),
        (lambda m: setattr(m.weight, "data", torch.ones(3)), "given values of shape"),
    ],
)
def test_nothing_is_written_unless_everything_is_set(function, message):
    model = nn.Sequential(nn.Linear(2, 2), initialised_by(function))
    before = copy.deepcopy(tensors_of(model))
    with pytest.raises(ValueError, match=message):
        ours.init_(model, KEY)
    assert_equal(tensors_of(model), before)


def masked():
    layer = nn.Linear(2, 2)
    layer.register_buffer("mask", torch.ones(2, 2).tril())
    return layer


def test_a_buffer_that_nothing_sets():
    mask = masked().mask
    assert_equal(ours.init_(masked().double().float(), KEY).mask, mask)
    partly_set = on_meta(masked).to_empty(device="cpu")
    nn.init.ones_(partly_set.weight)
    for model in (on_meta(masked), on_meta(masked).to_empty(device="cpu"), partly_set):
        for rule in (None, lambda *_: 0.0, lambda *_: ours.normal):
            with pytest.raises(ValueError, match="no initialiser sets all of mask"):
                ours.init_(model, KEY, rule)
        assert_equal(ours.init_(model, KEY, lambda name, _: {"mask": mask}.get(name)).mask, mask)


def test_ties_follow_their_first_owner():
    def build():
        model = nn.Sequential(nn.Embedding(50, 8, padding_idx=3), nn.Linear(8, 50))
        model[1].weight = model[0].weight
        model[0].weight.no_decay = True
        model[1].bias.requires_grad_(False)
        return model

    model = ours.init_(on_meta(build), KEY, device="cpu")
    assert model[1].weight is model[0].weight
    assert (model[0].weight.no_decay, model[1].bias.requires_grad) == (True, False)
    assert_equal(model[0].weight, ours.init_(build()[:1], KEY)[0].weight)
    assert not model[0].weight[3].any()


def test_a_models_own_init_weights():
    class Net(nn.Sequential):
        def _init_weights(self, module):
            if isinstance(module, nn.Linear):
                nn.init.constant_(module.weight, 2)

        def init_weights(self):
            nn.init.zeros_(self[1].bias)

    model = ours.init_(Net(nn.Linear(1, 1), nn.Linear(1, 1)), KEY)
    assert [model[0].weight, model[1].weight, model[1].bias] == [2, 2, 0]


@pytest.mark.filterwarnings("ignore::FutureWarning")
@pytest.mark.parametrize("kind", [nn.utils, nn.utils.parametrizations])
@pytest.mark.parametrize("build", [lambda f: spoiled(f()), on_meta])
def test_parametrisations(kind, build):
    def weight_of(wrap):
        layer = ours.init_(build(lambda: wrap(nn.Linear(64, 64))), KEY).eval()
        return (layer(torch.eye(64)) - layer.bias).T.detach()

    plain = weight_of(lambda layer: layer)
    for dim in (0, 1, None):
        torch.testing.assert_close(weight_of(functools.partial(kind.weight_norm, dim=dim)), plain)
    bounded = weight_of(kind.spectral_norm)
    assert torch.linalg.matrix_norm(bounded, 2).item() == pytest.approx(1, abs=0.05)
    torch.testing.assert_close(bounded / bounded.norm(), plain / plain.norm())


def test_orthogonal_and_custom_parametrisations():
    layer = ours.init_(spoiled(nn.utils.parametrizations.orthogonal(nn.Linear(5, 9))), KEY)
    torch.testing.assert_close(layer.weight.T @ layer.weight, torch.eye(5))
    layer = nn.utils.parametrize.register_parametrization(nn.Linear(5, 9), "weight", nn.ReLU())
    assert_equal(ours.init_(layer, KEY).weight, ours.init_(nn.Linear(5, 9), KEY).weight.relu())


@pytest.mark.parametrize("dtype", [torch.bfloat16, torch.float16])
def test_narrow_floats_are_the_float32_values_rounded(dtype):
    for build, rule in (
        (lambda: nn.Linear(4096, 64), None),
        (lambda: nn.Linear(4096, 64), lambda *_: ours.uniform),
        (Habits, None),
    ):
        expected = tensors_of(ours.init_(build(), KEY, rule).to(dtype))
        assert_equal(tensors_of(ours.init_(build().to(dtype), KEY, rule)), expected)


def test_wrappers_and_prefixes_keep_names(key):
    from torch.distributed.algorithms._checkpoint.checkpoint_wrapper import checkpoint_wrapper

    def build():
        return nn.Sequential(Habits(), nn.Linear(4, 4))

    expected = tensors_of(ours.init_(nn.ModuleDict({"blocks": build()}), key)["blocks"])
    for wrap in (torch.compile, nn.DataParallel, checkpoint_wrapper):
        ours.init_(wrap(nn.DataParallel(model := build())), KEY, prefix="blocks")
        assert_equal(tensors_of(model), expected)
    for place, block in enumerate(model := build()):
        ours.init_(block, KEY, prefix=f"blocks.{place}.")
    assert_equal(tensors_of(model), expected)
    with pytest.raises(ValueError, match="call init_ on the whole model"):
        ours.init_(on_meta(PUBLISHED["bert"]).bert.encoder, KEY, prefix="bert.encoder")


def test_rules():
    model = nn.Sequential(nn.Linear(2, 2), initialised_by(lambda m: None, (2,)), nn.Linear(1, 1))
    rules = {"1.weight": torch.tensor([3, 4]), "0.bias": functools.partial(ours.normal, mean=50)}
    rules["2.weight"] = 0.5
    with dlrand.check_key_reuse():
        ours.init_(model, KEY, lambda name, _: rules.get(name))
    assert (model[1].weight.tolist(), model[2].weight) == ([3, 4], 0.5)
    assert_equal(model[0].bias, ours.normal(ours.fold_in(KEY, "0.bias"), 2, mean=50))
    before = copy.deepcopy(tensors_of(model))
    for wrong, error, message in (
        (lambda key, out: ours.normal(key, like=out), ValueError, "did not fill 1.weight"),
        (functools.partial(ours.normal, std=-1), ValueError, "std is -1"),
        (torch.ones(3), ValueError, "needs values of shape"),
        ("zeros", TypeError, "gave 1.weight a str"),
        (False, TypeError, "gave 1.weight a bool"),
    ):
        with pytest.raises(error, match=message):
            ours.init_(model, ours.key(1), lambda name, _, w=wrong: {"1.weight": w}.get(name))
        assert_equal(tensors_of(model), before)


def test_ambient_modes_and_mistakes():
    expected = tensors_of(ours.init_(Habits(), KEY))
    with torch.inference_mode():
        assert_equal(tensors_of(ours.init_(Habits(), KEY)), expected)
    with torch.device("meta"):
        model = ours.init_(Habits(), KEY, device="cpu")
        with pytest.raises(ValueError, match="give init_ another as device"):
            ours.init_(Habits(), KEY)
        with pytest.raises(ValueError, match="made outside the meta device"):
            ours.init_(Habits(), ours.key(0), device="cpu")
    assert_equal(tensors_of(model), expected)
    with pytest.raises(ValueError, match="needs one key"):
        ours.init_(model, ours.split(KEY))
    with pytest.raises(ValueError, match="run its lazy module once"):
        ours.init_(nn.LazyLinear(3), KEY)


def test_a_rule_keeps_a_backbone_with_its_statistics():
    model = spoiled(nn.Sequential(nn.BatchNorm1d(3), nn.BatchNorm1d(3)))
    ours.init_(model, KEY, lambda name, tensor: tensor if name.startswith("0.") else None)
    assert all((value == 9).all() for value in tensors_of(model[0]).values())
    assert_equal(tensors_of(model[1]), tensors_of(nn.BatchNorm1d(3)))
    with pytest.raises(ValueError, match="the rule wrote to 0.weight"):
        ours.init_(model, KEY, lambda _, tensor: nn.init.normal_(tensor))


@pytest.mark.parametrize("draw", [nn.init.orthogonal_, lambda w: w.copy_(torch.randn_like(w))])
def test_a_temporarys_draws_follow_its_parameter(draw):
    class Parent(nn.ModuleDict):
        def reset_parameters(self):
            for layer in self.values():
                draw(layer.weight)

    small, large = (Parent({name: nn.Linear(4, 4) for name in names}) for names in ("ab", "xab"))
    assert_equal(ours.init_(small, KEY).b.weight, ours.init_(large, KEY).b.weight)
    assert not torch.equal(small.a.weight, small.b.weight)


def test_initialisers_that_take_arguments():
    class Applied(nn.Sequential):
        def init_weights(self, m):
            if isinstance(m, nn.Linear):
                nn.init.constant_(m.weight, 2)

    class Block(nn.Sequential):
        def init_weights(self, value):
            nn.init.constant_(self[0].weight, value)

    class Whole(nn.Sequential):
        def init_weights(self):
            self[0].init_weights(3)

    block = Block(nn.Linear(1, 1))
    assert ours.init_(Applied(nn.Linear(1, 1)), KEY)[0].weight == 2
    assert ours.init_(Whole(block), KEY)[0][0].weight == 3
    with pytest.raises(ValueError, match="Block.init_weights needs value"):
        ours.init_(nn.Sequential(block), KEY)
    assert ours.init_(block, KEY, lambda *_: 4)[0].weight == 4


def test_complex_layers_and_plain_attributes():
    def build():
        layer = nn.Embedding(100, 100, dtype=torch.complex64)
        layer.table = torch.ones(3)
        return layer

    with pytest.raises(ValueError, match="no initialiser sets all of table"):
        ours.init_(on_meta(build), KEY)
    layer = ours.init_(on_meta(build), KEY, lambda name, _: {"table": torch.ones(3)}.get(name))
    assert layer.table.tolist() == [1, 1, 1]
    assert layer.weight.std().item() == pytest.approx(1, abs=0.03)
