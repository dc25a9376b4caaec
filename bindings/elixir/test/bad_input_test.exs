defmodule Dlrand.BadInputTest do
  use ExUnit.Case, async: true

  alias Dlrand.{Key, Rng, Tensor}

  setup do: %{key: Dlrand.key(42)}

  defmacrop assert_refused(call, message) do
    quote do
      assert assert_raise(ArgumentError, fn -> unquote(call) end).message =~ unquote(message)
    end
  end

  test "a failure to register with XLA is an error that names its cause" do
    nif = Application.app_dir(:dlrand, "priv/dlrand_nif.so")
    assert {:error, _, missing} = Dlrand.Native.register_with_xla("/no/libexla.so")
    assert {:error, _, other} = Dlrand.Native.register_with_xla(nif)
    assert missing =~ "is not loaded"
    assert other =~ "does not export XLA's FFI"
  end

  test "the library's message is raised", %{key: key} do
    assert_refused(Dlrand.normal(key, {2}, std: -1), "std is -1; it cannot be negative")
    assert_refused(Dlrand.normal(key, {2}, std: [1, -1]), "std is -1; it cannot be negative")
    assert_refused(Dlrand.normal(key, {2}, dtype: :int8), "out has dtype int8; this op takes")
    assert_refused(Dlrand.normal(key, {2}, mean: :nan), "mean is nan")
    assert_refused(Dlrand.bits(key, {2}, global_shape: {3}, offset: {2}), "lies outside")
    assert_refused(Dlrand.gamma(Dlrand.key(1, generator: :nx), alpha: 1), "nx has no gamma")
    assert_refused(Dlrand.key(1, generator: :pcg), "pcg")
  end

  test "shapes", %{key: key} do
    assert_refused(Dlrand.normal(key, {2 ** 50}), "cannot allocate 4503599627370496 bytes")
    assert_refused(Dlrand.normal(key, {2 ** 40, 2 ** 40}), "overflows the limit")
    assert_refused(Dlrand.permutation(key, 10 ** 15), "cannot allocate")
    assert_refused(Dlrand.split(key, 2 ** 50), "cannot allocate")
    assert_refused(Dlrand.bits(key, {2}, offset: {1}), ":offset needs :global_shape")
    assert_refused(Dlrand.bits(key, {2}, global_shape: {3}, offset: {0, 0}), "need the same axes")
    assert_refused(Tensor.to_list(Dlrand.bits(key, {2 ** 50, 0})), "empty lists")

    for shape <- [{-1}, {2 ** 64}, {1.0}, [2, 3], 5, Tuple.duplicate(1, 33)],
        do: assert_refused(Dlrand.normal(key, shape), "shape must be a tuple")
  end

  test "numbers out of range", %{key: key} do
    assert_refused(Dlrand.key(2 ** 64), "seed must be an integer from -2^63 to 2^64 - 1")
    assert_refused(Dlrand.fold_in(key, -(2 ** 63) - 1), "data must be an integer from")
    assert_refused(Dlrand.normal(key, std: 10 ** 400), "std must be a number within")
    assert_refused(Dlrand.randint(key, high: 2.0), "high must be an integer")
    assert_refused(Rng.spawn(Rng.new(1), 10 ** 9), "count must be an integer from 0 to 1048576")
  end

  test "options", %{key: key} do
    assert_refused(
      Dlrand.normal(key, {2}, sigma: 1),
      "unknown option :sigma; the options are [:mean"
    )

    assert_refused(Dlrand.normal(key, {2}, shape: {2}), "both as an argument and as an option")
    assert_refused(Dlrand.normal(key, {2}, dtype: :f32), "dtype must be one of [:int8")
    assert_refused(Dlrand.normal(key, {2}, replay: 1), "replay must be true or false")
    assert_refused(Dlrand.gamma(key, {2}), "gamma needs the option :alpha")
    assert_refused(Dlrand.choice(key, {2}), "choice needs the option :n or :p")
    assert_refused(Dlrand.draw(:split, key), "op must be one of")
  end

  test "tensors", %{key: key} do
    short = %Tensor{data: <<0, 0, 0>>, dtype: :float32, shape: {1}}
    assert_refused(Dlrand.dropout(key, short), "x has 3 bytes, but float32 of shape {1} takes 4")
    assert_refused(Dlrand.normal(key, mean: [[1, 2], [3]]), "in mean, each item at one depth")
    assert_refused(Dlrand.categorical(key, logits: 1), "logits must be a tensor or a list")
  end

  test "keys and Rngs", %{key: key} do
    assert_refused(Dlrand.normal(42, {2}), "must be a Dlrand.Key or a Dlrand.Rng")
    assert_refused(Dlrand.normal(%{key | generator: :nx}), "a nx key has 2 of 32")
    assert_refused(Dlrand.wrap_key([1, 2, 3]), "a last axis of 2 for philox")
    assert_refused(to_string(Dlrand.split(key)), "key is a batch of shape (2)")
    assert_refused(Enum.to_list(key), "must be a batch")
    assert_refused(Key.stack([key, Dlrand.key(1, generator: :nx)]), "each key must be of the")
    assert_refused(Dlrand.bits(%{Rng.new(1) | handle: make_ref()}), "not a live Rng of this node")
  end
end
