defmodule Dlrand.KeyTest do
  use ExUnit.Case, async: true

  alias Dlrand.{Key, Tensor}
  alias Dlrand.Test.Peer

  test "the stored forms of version 1 are read and written" do
    [bytes, text] =
      for form <- ~w(bin txt),
          do: File.read!(Path.expand("../../../core/tests/vectors/key-v1.#{form}", __DIR__))

    key = Key.parse!(text)
    assert Key.from_binary(bytes) == {:ok, key}
    assert {Key.to_binary(key), to_string(key)} == {bytes, String.trim(text)}
  end

  test "a key inspects as code that makes it" do
    key = Dlrand.fold_in(Dlrand.key(1, generator: :threefry), 2)
    assert {^key, _} = Code.eval_string(inspect(key))
  end

  test "a key gives the same values in another VM" do
    keys = Dlrand.split(Dlrand.key(1), 3)
    assert Peer.call(Peer.start(), Dlrand, :normal, [keys, {3, 5}]) == Dlrand.normal(keys, {3, 5})
  end

  test "a negative seed is its two's complement" do
    assert Dlrand.key(-1) == Dlrand.key(2 ** 64 - 1)
  end

  test "a batch enumerates, slices and stacks" do
    keys = Dlrand.split(Dlrand.key(1), {5, 2})
    rows = Enum.to_list(keys)
    assert Enum.count(keys) == 5
    assert Enum.slice(keys, 1..4//2) == [Enum.at(rows, 1), Enum.at(rows, 3)]
    assert hd(rows) in keys
    assert Key.stack(rows) == keys
  end

  test "a shard of a split is those children" do
    key = Dlrand.key(1, generator: :nx)
    part = Dlrand.split(key, 2, global_shape: {9}, offset: {4})
    assert Enum.to_list(part) == Enum.slice(Dlrand.split(key, 9), 4, 2)
  end

  test "64-bit words may come as pairs" do
    assert Dlrand.wrap_key(Tensor.new([[42, 1, 0, 0]], :uint32)) == Dlrand.key([2 ** 32 + 42])
  end

  test "text from outside makes no atom" do
    assert Key.parse("zq_unseen:00000000") == {:error, ~s(the generator "zq_unseen" is unknown)}
  end

  test "a message is UTF-8 whatever it quotes" do
    assert {:error, message} = Key.parse(<<255, ?:, 1>>)
    assert String.valid?(message) and message =~ "is not a key"
  end
end
