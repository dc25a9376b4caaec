"""A request's sampled tokens do not depend on which requests share its batch, or in what order."""

import numpy as np

import dlrand

VOCABULARY, STEPS = 500, 20
REQUESTS = {7: 0.7, 3: 1.0, 9: 1.3, 1: 0.2, 12: 1.0}  # Each one's id and temperature.

model_key, sampling_key = dlrand.split(dlrand.key(2026))
# A stand-in for a language model: the next token's logits, for each last token.
bigrams = dlrand.normal(model_key, (VOCABULARY, VOCABULARY), std=2)


def generate(ids: list[int]) -> dict[int, list[int]]:
    request_keys = dlrand.fold_in(sampling_key, ids)
    temperatures = [REQUESTS[each] for each in ids]
    tokens = [np.zeros(len(ids), np.int64)]
    for step in range(STEPS):
        keys = dlrand.fold_in(request_keys, step)
        tokens.append(dlrand.categorical(keys, bigrams[tokens[-1]], temperature=temperatures))
    return dict(zip(ids, np.transpose(tokens).tolist(), strict=True))


together = generate([7, 3, 9, 1, 12])
assert together[3] != together[12]
for batch in ([12, 1, 9, 3, 7], [9, 7], [3], [1, 12, 7]):
    assert generate(batch) == {each: together[each] for each in batch}
print("Each request got the same tokens in every batch.")
