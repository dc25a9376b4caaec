"""A call like an earlier one skips the Python rules, and must end as if it had not."""

import pytest
from common import CALLS, assert_same, converted, sampler_of

import dlrand

torch = pytest.importorskip("torch")
ours = dlrand.torch
KEY, KEYS = ours.key(42), ours.split(ours.key(42), 3)
SECRET = ours.key(dlrand.secure_key())
X = torch.linspace(1, 2, 12).view(3, 4)


def assert_repeats_fast(monkeypatch, work):
    ours._eager._plans.clear()
    monkeypatch.setattr(ours._op, "_can_exchange", lambda *_: False)
    expected = work()
    monkeypatch.setattr(ours._front, "_draw", None)
    monkeypatch.setattr(ours._stateless, "_derive", None)
    result = work()
    assert (result.dtype, result.stride()) == (expected.dtype, expected.stride())
    assert torch.equal(result, expected)


@pytest.mark.parametrize("name", CALLS)
def test_each_sampler_takes_it(monkeypatch, name):
    arguments = converted(CALLS[name], torch.from_numpy)
    assert_repeats_fast(monkeypatch, lambda: sampler_of(ours, name)(KEY, **arguments))


FORMS = {
    "batch": lambda: ours.normal(KEYS, (3, 4), std=X),
    "trimmed batch": lambda: ours.normal(KEYS[:, None, None], (3, 4, 5)),
    "batch of one": lambda: ours.normal(KEYS[:1], (3, 4)),
    "shard": lambda: ours.normal(KEYS, (3, 4), global_shape=9, offset=[2]),
    "secret": lambda: ours.add_noise(SECRET, X.T, check=False),
    "secret batch": lambda: ours.uniform(ours.split(SECRET, 3), (3, 2)),
    "threefry": lambda: ours.normal(dlrand.key(1, "threefry"), 5),
    "in place": lambda: ours.normal_(KEY, torch.zeros(4, 6)[:, ::2]),
    "like": lambda: ours.normal(KEY, like=X.T.double()),
    "format": lambda: ours.bits(KEY, (2, 3, 4, 5), memory_format=torch.channels_last),
    "flags": lambda: ours.randint(KEY, 99, high=1, inclusive=True),
    "window": lambda: ours.permutation(KEY, 99, 5, offset=7),
    "scored": lambda: ours.sample_tokens(KEYS, X, X[:, 0], logprobs=True)[1],
    "tracked logits": lambda: ours.categorical(KEYS, X.clone().requires_grad_()),
    "split": lambda: ours.split(KEYS, 5),
    "fold": lambda: ours.fold_in(KEYS, torch.arange(3)),
    "name": lambda: ours.fold_in(KEYS, "a:é"),
}


@pytest.mark.parametrize("form", FORMS)
def test_each_form_takes_it(monkeypatch, form):
    assert_repeats_fast(monkeypatch, FORMS[form])


def test_it_follows_what_may_change_between_calls():
    for n in (5, 6):
        key = dlrand.key(n)
        shard = ours.normal(ours.key(n), 3, std=n, global_shape=9, offset=n)
        assert_same(shard, dlrand.normal(key, 9, std=n)[n : n + 3])
        assert_same(ours.permutation(key, n), dlrand.permutation(key, n))
        assert_same(ours.fold_in(key, str(n)), dlrand.key_data(dlrand.fold_in(key, str(n))))
        assert_same(ours.normal(key, std=torch.tensor([n])), dlrand.normal(key, std=[n]))
    assert ours.normal(KEY, 3).dtype == torch.float32
    try:
        torch.set_default_dtype(torch.float64)
        assert ours.normal(KEY, 3).dtype == torch.float64
    finally:
        torch.set_default_dtype(torch.float32)


def test_it_loses_no_gradient_and_no_sign():
    mean = X.clone().requires_grad_()
    expected = ours.normal(KEY, mean=-X)
    with torch.no_grad():
        ours.normal(KEY, mean=mean)
    assert ours.normal(KEY, mean=mean).requires_grad
    assert torch.equal(ours.normal(KEY, mean=X._neg_view()), expected)


@pytest.mark.parametrize(
    ("good", "bad", "cause"),
    [
        ({"shape": 1}, {"shape": True}, "shape is True"),
        ({"shape": (2,)}, {"shape": (2.0,)}, "must be an integer"),
        ({"shape": 2, "check": 1}, {"shape": 2, "check": 1.0}, "check is 1.0"),
        ({"shape": 2, "std": 1.0}, {"shape": 2, "std": -1.0}, "std is -1"),
        ({"std": X}, {"std": -X}, r"index \(0, 0\), std is -1"),
        ({"shape": 2, "global_shape": 4, "offset": 2}, {"offset": 3}, "lies outside"),
    ],
)
def test_it_refuses_what_only_looks_like_a_good_call(good, bad, cause):
    ours.normal(KEY, **good)
    with pytest.raises((TypeError, ValueError), match=cause):
        ours.normal(KEY, **good | bad)


def test_it_counts_a_change_and_spares_what_must_not_change():
    out = torch.zeros(4)
    for version in (1, 2):
        assert ours.normal_(KEY, out)._version == version
    with torch.inference_mode(), torch.enable_grad():
        frozen = ours.normal_(KEY, torch.zeros(4)).zero_()
    for spared, cause in ((frozen, "inference tensor"), (out.zero_()._neg_view(), "negated")):
        with pytest.raises(ValueError, match=cause):
            ours.normal_(KEY, spared)
        assert not spared.any()


def test_it_notices_a_reused_key():
    ours.normal(KEYS, (3, 4))
    with dlrand.check_key_reuse():
        ours.normal(KEYS, (3, 4))
        with pytest.raises(dlrand.KeyReuseError):
            ours.normal(KEYS, (3, 4))


def test_it_leaves_a_key_on_the_cpu_to_the_general_path_during_a_capture(monkeypatch):
    ours.split(KEY)
    monkeypatch.setattr(ours._eager, "is_capturing", lambda out: True)
    assert ours._eager.draw("split", KEY, 2, (), {}) is None


def test_its_plans_are_bounded(monkeypatch):
    monkeypatch.setattr(ours._eager, "_MOST_PLANS", 3)
    for size in range(1000, 1009):
        ours.bits(KEY, size)
    assert 0 < len(ours._eager._plans) <= 3
