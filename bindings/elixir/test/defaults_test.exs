defmodule Dlrand.DefaultsTest do
  # With default settings a call is right or is refused.
  use ExUnit.Case, async: true

  alias Dlrand.{Key, Tensor}
  alias Dlrand.Test.{Devices, Peer}

  setup do: %{key: Dlrand.key(42)}

  @bad_values [
    {"row 0 of logits has nan at entry 1", :categorical, logits: [0, :nan, 0]},
    {"row 1 of logits has only -inf", :categorical, logits: [[0], [:neg_infinity]]},
    {"row 0 of p has no weight above 0", :choice, p: [0, 0]},
    {"at index (0), high is 3", :randint, low: [5], high: [3]},
    {"at index (0), p is 1.0000001", :bernoulli, p: [1.0000001]},
    {"at index (0), rate is -1", :poisson, rate: [-1], dtype: :uint8},
    {"would not fit uint8", :poisson, rate: 250, dtype: :uint8},
    {"would not fit int8", :geometric, p: 0.01, dtype: :int8},
    {"only the value 1700000000", :uniform, low: 1_700_000_001, high: 1_700_000_060},
    {"leave only the value", :uniform, low: 2 ** 60, high: 2 ** 60 + 1, dtype: :float64},
    {"outside the default bounds", :truncated_normal, mean: 10},
    {"above the diagonal", :multivariate_normal, mean: [0, 0], cholesky: [[1, 0.9], [0.9, 1]]}
  ]

  test "a bad value is refused, unless markers are asked for", %{key: key} do
    for {cause, op, opts} <- @bad_values do
      error = assert_raise ArgumentError, fn -> Dlrand.draw(op, key, opts) end
      assert error.message =~ cause
      assert String.ends_with?(error.message, "pass check: false")
      assert %Tensor{} = Dlrand.draw(op, key, [check: false] ++ opts)
    end

    tokens = Dlrand.categorical(key, logits: [[0, 99], [0, :nan]], check: false)
    assert Tensor.to_list(tokens) == [1, -1]
  end

  @tag skip: Devices.absence("opencl"), timeout: 300_000
  test "an inexact op is refused, unless it is allowed", %{key: key} do
    peer = Peer.start([], DLRAND_OPENCL_WITHOUT: "denormals")
    gamma = &Peer.call(peer, Dlrand, :gamma, [key, {9}, [alpha: 0.01, backend: :opencl] ++ &1])
    error = assert_raise Dlrand.Error, ~r/pass allow_inexact: true$/, fn -> gamma.([]) end
    assert error.reason == :nondeterministic
    assert gamma.(allow_inexact: true).shape == {9}
  end

  test "a call that would mean something else is refused", %{key: key} do
    rows = List.duplicate([1000, 1, 1, 1], 3)

    for {cause, call} <- [
          {"broadcast_keys: true", fn -> Dlrand.normal(Dlrand.split(key, 1), {4}) end},
          {"one key 4 times", fn -> Dlrand.fold_in(key, 1, shape: {4}) end},
          {"generator: :threefry", fn -> Dlrand.wrap_key(Tensor.new([0, 42], :uint32)) end},
          {"needs an offset", fn -> Dlrand.normal(key, {4}, global_shape: {8}) end},
          {"key batch", fn -> Dlrand.choice(key, p: rows, replace: false) end},
          {"meet every row", fn -> Dlrand.categorical(key, logits: rows, temperature: [[1]]) end},
          {"meet every row", fn -> Dlrand.multinomial(key, p: rows, n: [[1], [2], [3]]) end},
          {"meet every row",
           fn -> Dlrand.categorical(key, logits: [[[0]], [[0]]], temperature: [1, 1]) end},
          {"a list, a range or", fn -> Dlrand.choice(key, MapSet.new([1])) end},
          {"shape must be a tuple", fn -> Dlrand.poisson(key, Tensor.new([2, 3])) end},
          {"shuffle reorders", fn -> Dlrand.permutation(key, [10, 20]) end},
          {"needs the option :high", fn -> Dlrand.truncated_normal(key, high: nil) end},
          {"inclusive must be", fn -> Dlrand.randint(key, high: 3, inclusive: "false") end},
          {"check must be", fn -> Dlrand.normal(key, check: nil) end},
          {"no item can mark", fn -> Dlrand.choice(key, [1, 2], p: [0, 0], check: false) end},
          {"at most 2^24", fn -> Dlrand.shuffle(key, 1..(10 ** 12)) end},
          {"quot", fn -> Key.parse!(inspect(to_string(key))) end}
        ] do
      assert assert_raise(ArgumentError, call).message =~ cause
    end
  end

  test "what was meant can be said", %{key: key} do
    one = Dlrand.split(key, 1)
    repeated = Dlrand.normal(one, {4}, broadcast_keys: true)
    assert repeated.data == :binary.copy(Dlrand.normal(one).data, 4)
    assert Dlrand.normal(key, {4}, global_shape: {4}) == Dlrand.normal(key, {4})
    assert Tensor.to_list(Dlrand.truncated_normal(key, mean: 10, low: -2, high: 2)) > 1.5

    assert Dlrand.truncated_normal(key, {9}) ==
             Dlrand.truncated_normal(key, {9}, low: -2, high: 2)
  end

  test "choice picks items", %{key: key} do
    indices = Tensor.to_list(Dlrand.choice(key, {5}, n: 3))
    assert Dlrand.choice(key, 3, shape: {5}) == Dlrand.choice(key, {5}, n: 3)

    for items <- [[10, 20, 30], 10..30//10, Tensor.new([10, 20, 30], :uint8)] do
      picked = Dlrand.choice(key, items, shape: {5})
      assert Tensor.to_list(picked) == Enum.map(indices, &(10 * &1 + 10))
    end

    assert Tensor.to_list(Dlrand.choice(key, n: [10, 20, 30])) == [3, 8, 0]
    assert Dlrand.choice(key, items: [a: 1, b: 2], p: [0, 1]) == {:b, 2}

    rows = [~w(a b c), ~w(d e f)]

    assert Dlrand.choice(key, rows, shape: {5}, axis: -1) ==
             for(row <- rows, do: Enum.map(indices, &Enum.at(row, &1)))
  end

  test "shuffle moves any terms unchanged", %{key: key} do
    order = Tensor.to_list(Dlrand.permutation(key, 3))

    for items <- [
          ~w(a b c),
          [~D[2026-01-01], :b, nil],
          [-1, 2 ** 63, 5],
          [2 ** 80 + 1, 1, 5],
          [2 ** 53 + 1, 0.5, 5],
          [[1], [2, 3], []]
        ],
        do: assert(Dlrand.shuffle(key, items) === Enum.map(order, &Enum.at(items, &1)))

    large = [2 ** 63 + 1, 1, 5]
    assert Tensor.to_list(Dlrand.shuffle(key, large)) === Enum.map(order, &Enum.at(large, &1))
  end

  test "limits, empty ranges and lists of seeds work", %{key: key} do
    assert Enum.at(Tensor.to_list(Dlrand.dirichlet(key, alpha: [5, 9, 0, 8])), 2) == 0
    assert Tensor.to_list(Dlrand.gamma(key, {3}, alpha: 0)) == [0, 0, 0]
    assert Dlrand.randint(key, {0}, high: 0).shape == {0}
    assert Dlrand.choice(key, [], shape: {0}).shape == {0}
    assert Key.shape(Dlrand.fold_in(key, 0..-1//1)) == {0}
    assert Dlrand.fold_in(key, 1..2) == Dlrand.fold_in(key, [1, 2])
    assert Enum.to_list(Dlrand.key([-1, 2 ** 63])) == [Dlrand.key(-1), Dlrand.key(2 ** 63)]
  end
end
