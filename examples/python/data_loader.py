"""A DataLoader whose shuffle and augmentations ignore its workers, and resume in mid-epoch."""

from collections.abc import Iterator

import torch
from torch.utils.data import DataLoader, Dataset

import dlrand

SAMPLES, BATCH = 50, 8
Sample = tuple[int, torch.Tensor]


class Images(Dataset[Sample]):
    def __init__(self, key: dlrand.Key) -> None:
        self.key = key

    def __getitem__(self, index: int) -> Sample:
        flip_key, noise_key = dlrand.split(dlrand.fold_in(self.key, index))
        image = torch.arange(16.0).view(4, 4)
        if dlrand.bernoulli(flip_key):
            image = image.flip(1)
        return index, dlrand.add_noise(noise_key, image, std=0.1)


def batches(key: dlrand.Key, start: int) -> Iterator[list[int]]:
    """A window of a permutation costs only its own length, however large the data set is."""
    for first in range(start, SAMPLES, BATCH):
        length = min(BATCH, SAMPLES - first)
        yield dlrand.permutation(key, SAMPLES, shape=length, offset=first).tolist()


def read(epoch: int, workers: int, start: int = 0) -> tuple[torch.Tensor, torch.Tensor]:
    order_key, augment_key = dlrand.split(dlrand.fold_in(dlrand.key(0), epoch))
    loader = DataLoader(
        Images(augment_key), batch_sampler=batches(order_key, start), num_workers=workers
    )
    ids, images = zip(*loader, strict=True)
    return torch.cat(ids), torch.cat(images)


def main() -> None:
    ids, images = read(epoch=0, workers=0)
    assert sorted(ids.tolist()) == list(range(SAMPLES))
    for workers in (2, 4):
        torch.testing.assert_close(read(0, workers), (ids, images), rtol=0, atol=0)

    seen = 3 * BATCH
    torch.testing.assert_close(read(0, 2, seen), (ids[seen:], images[seen:]), rtol=0, atol=0)

    next_ids, next_images = read(epoch=1, workers=2)
    assert not torch.equal(next_ids, ids)
    assert (next_images[next_ids.argsort()] != images[ids.argsort()]).all()
    print("0, 2 and 4 workers gave the same epoch, it resumed midway, and the next was new.")


if __name__ == "__main__":
    main()
