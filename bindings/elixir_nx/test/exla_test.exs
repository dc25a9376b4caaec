defmodule Dlrand.Nx.EXLATest do
  # Under EXLA, against the evaluator. Some settings here are for the whole node.
  use ExUnit.Case, async: false

  import Dlrand.Nx.Test.Calls
  import Nx.Defn

  alias Dlrand.Nx, as: Random
  alias Dlrand.Nx.Test.Migrated

  @moduletag :exla
  @compile {:no_warn_undefined, EXLA}

  setup do: %{key: Random.key(42, generator: :philox), nx: Random.key(42)}

  test "a draw is one custom call, for vectorized keys too", %{key: key} do
    keys = Nx.vectorize(Random.split(key, parts: 5), :row)
    %{mlir_module: text} = EXLA.to_mlir_module(&Random.gamma_split(&1, alpha: 2), [keys])
    assert [_, call] = String.split(text, "stablehlo.custom_call")
    assert call =~ "@dlrand_draw"
  end

  test "a small draw makes its next key in the same call", %{key: key, nx: nx} do
    %{mlir_module: text} = EXLA.to_mlir_module(&Random.gamma(&1, alpha: 2), [key])
    assert [_, _call] = String.split(text, "stablehlo.custom_call")

    for {size, calls} <- [{1024, 1}, {1025, 2}] do
      draw = &Random.normal(&1, &2, 2.0, shape: {size}, names: [:item])
      %{mlir_module: text} = EXLA.to_mlir_module(draw, [nx, Nx.f32(1)])
      assert length(String.split(text, "stablehlo.custom_call")) == calls + 1
      assert_same([nx, Nx.iota({size}, type: :f32)], draw)
      assert elem(EXLA.jit(draw).(nx, Nx.f32(1)), 0).names == [:item]
    end

    assert_same([nx, Nx.s32([3])], &Random.uniform(&1, shape: {4}, global_shape: {9}, offset: &2))
    for key <- [key, nx], do: assert_same([key], &chain(&1, closed: key))

    assert_same(
      [nx, Nx.f32(2)],
      &grad(&2, fn x -> Nx.multiply(x, elem(Random.normal(&1, x, x), 0)) end)
    )
  end

  defn chain(key, opts) do
    while {most = Nx.broadcast(0.0, {16}), key}, _step <- 1..5 do
      {fixed, _next} = Random.uniform(opts[:closed])
      {values, key} = Random.normal(key, fixed, 1.0, shape: {16})
      {Nx.max(most, values), key}
    end
  end

  test "each op, with its parameters as inputs and as constants", %{key: key} do
    keys = Nx.vectorize(Random.split(key, parts: 2), :row)

    for op <- Dlrand.ops() do
      {tensors, static} = Enum.split_with(params(op), &is_struct(elem(&1, 1), Nx.Tensor))

      assert_same([key, keys, Map.new(tensors)], fn key, keys, tensors ->
        {Random.draw(op, key, Map.to_list(tensors) ++ static), Random.draw(op, keys, params(op))}
      end)
    end
  end

  test "a constant parameter is no operand, and is rounded to its type", %{key: key, nx: nx} do
    %{mlir_module: text} = EXLA.to_mlir_module(&Random.normal_split(&1, 0.1, 0.3), [nx])
    assert text =~ ~r/@dlrand_draw\(%\w+\)/

    for key <- [key, nx], type <- [:f16, :bf16, :f32, :f64] do
      assert_same([key], fn key ->
        constant = &Nx.tensor(&1, type: &2, backend: Nx.Defn.Expr)

        {Random.normal(key, constant.(0.1, type), constant.(0.3, type), shape: {9}, type: :f64),
         Random.gumbel(key, loc: constant.(0.1, type), shape: {9}, type: :f64),
         Random.fold_in(key, constant.(2 ** 64 - 1, :u64)),
         Random.fold_in(key, constant.(-1, :s8))}
      end)
    end
  end

  test "rounding to each type", %{key: key} do
    assert_same([key, Random.normal_split(key, 0, 1, shape: {99}), Nx.f32(0.1)], fn key,
                                                                                    x,
                                                                                    scale ->
      halves = for type <- [:bf16, :f16], do: Random.stochastic_round(key, x, type: type)

      bytes =
        for type <- [:f8_e4m3fn, :f8, :s8],
            do: Random.stochastic_round(key, x, type: type, scale: scale)

      List.to_tuple(halves ++ bytes)
    end)
  end

  test "a secret key" do
    assert_same([Random.secure_key()], fn key ->
      {Random.discrete_gaussian(key, sigma: 3, shape: {9}), Random.fold_in(key, "name")}
    end)
  end

  test "tokens with their log-probabilities, and the op that takes no key", %{key: key} do
    keys = Nx.vectorize(Random.split(key, parts: 2), :row)
    logits = Random.normal_split(key, 0, 1, shape: {2, 50}, type: :bf16)

    for {key, rows} <- [{key, & &1}, {keys, &Nx.vectorize(&1, :row)}] do
      assert_same([key, rows.(logits), rows.(Nx.s32([3, 9]))], fn key, logits, top_k ->
        {Random.sample_tokens(key, logits, top_k: top_k, top_p: 0.9, logprobs: true),
         Random.token_logprobs(logits, top_k: top_k, top_p: 0.9)}
      end)
    end
  end

  test "keys", %{key: key, nx: nx} do
    for key <- [key, nx] do
      assert_same([key, Nx.s32([1, -2]), Nx.u64(2 ** 63)], fn key, ids, word ->
        folded = for data <- [-1, 2 ** 63, Nx.s32(-1), ids, word], do: Random.fold_in(key, data)
        seeded = for seed <- [-1, ids, word], do: Random.key(seed, generator: :philox)
        part = Random.split(key, parts: 2, global_shape: {5}, offset: {3})
        List.to_tuple([part, Random.fold_in(key, Nx.vectorize(ids, :a)) | folded ++ seeded])
      end)
    end

    assert_same([key], &{Random.fold_in(&1, ""), Random.fold_in(&1, "é.weight")})
  end

  test "Nx.Random's functions, scale and shift included", %{key: key, nx: nx} do
    for key <- [key, nx, Nx.vectorize(Random.split(nx), :a)], type <- [:f32, :f16, :bf16, :f64] do
      opts = [shape: {200}, type: type]

      assert_same([key, Nx.tensor(1.37, type: type), Nx.f32(0.1)], fn key, x, wide ->
        {Migrated.literals(key, opts), Migrated.expressions(key, x, opts),
         Random.normal_split(key, 0.0, 0.02, opts), Random.gumbel(key, opts),
         Random.normal(key, wide, wide, opts)}
      end)
    end

    assert_same([], &Migrated.integers/0)

    assert_same([nx, Nx.iota({4, 6}), Nx.f32([1, 2, 3, 4])], fn key, x, p ->
      {Random.shuffle(key, x, axis: 1, independent: true), Random.shuffle(key, x),
       Random.choice(key, x, p, axis: 0, samples: 3, replace: false), Random.choice(key, x),
       Random.randint(key, 0, 256, type: :u8, shape: {9})}
    end)
  end

  defn in_a_loop(key, opts) do
    while {whole = Nx.broadcast(0.0, {6, 4}), key}, row <- 0..4//2 do
      box = [shape: {2, 4}, global_shape: {6, 4}, offset: Nx.stack([row, 0])]
      closed = Random.fold_in(opts[:closed], row)
      fixed = Random.uniform_split(opts[:closed], 0, 1)
      low = Random.uniform_split(closed, 0, fixed)
      {Nx.put_slice(whole, [row, 0], Random.uniform_split(key, low, 2, box)), key}
    end
  end

  test "shards, loops and keys that are closed over", %{key: key, nx: nx} do
    for key <- [key, nx] do
      assert_same([key], &in_a_loop(&1, closed: key))
      assert_same([key], &Random.permutation_split(&1, 50, shape: {3}, offset: {7}))
      on_exla = Nx.backend_copy(key, EXLA.Backend)
      assert_same([Nx.iota({6})], &Random.shuffle(on_exla, &1))
    end

    assert_same([key], &Random.truncated_normal(&1, low: 1, high: :infinity, shape: {5}))
    assert_same([key], &Random.bernoulli(&1, shape: {3}, backend: :cpu))
  end

  test "eagerly, on EXLA's backend", %{nx: nx} do
    for {min, max, type} <- [{0, 256, :u8}, {-128, 128, :s8}, {0, 65_536, :u16}] do
      theirs =
        EXLA.jit(&Nx.Random.randint_split(&1, &2, &3, type: type, shape: {9})).(nx, min, max)

      assert Random.randint_split(nx, min, max, type: type, shape: {9}) == Nx.backend_copy(theirs)
    end

    draw = &Random.randint(&1, 0, 256, type: :u8, shape: {9})
    on_exla = Nx.with_default_backend(EXLA.Backend, fn -> draw.(Random.key(42)) end)
    assert is_struct(elem(on_exla, 0).data, EXLA.Backend)
    assert Nx.backend_copy(on_exla, Nx.BinaryBackend) == draw.(nx)
  end

  test "a bad value raises in the caller, who can go on", %{key: key, nx: nx} do
    for key <- [key, nx] do
      normal = EXLA.jit(&Random.normal(&1, &2, 1.0))
      assert_raise RuntimeError, ~r/mean is nan/, fn -> normal.(key, Nx.tensor(:nan)) end
      assert_same([key, Nx.tensor(1.0)], &Random.normal(&1, &2, 1.0))
    end

    for {opts, message} <- [
          {[global_shape: {8}], "needs an offset"},
          {[global_shape: {8, 8}, offset: {0, 0}], "one for each axis"},
          {[global_shape: {8}, offset: Nx.s32([0, 0])], "one for each axis"},
          {[check: "no"], "true or false"}
        ] do
      draw = EXLA.jit(&Random.normal(&1, [shape: {4}] ++ opts))
      assert assert_raise(ArgumentError, fn -> draw.(key) end).message =~ message
    end

    logits = Nx.tensor([[0, 99], [0, :nan]])
    categorical = EXLA.jit(&Random.categorical(&1, logits: &2))
    message = ~r/^row 1 of logits has nan.*, pass check: false$/
    assert_raise RuntimeError, message, fn -> categorical.(key, logits) end
    assert_same([key, logits], &Random.categorical(&1, logits: &2, check: false))
  end

  test "the key-reuse check sees custom calls, but not their gradients", %{key: key} do
    Dlrand.check_key_reuse(true)
    on_exit(fn -> Dlrand.check_key_reuse(false) end)
    step = EXLA.jit(&value_and_grad(&2, fn x -> Nx.sum(Random.dropout_split(&1, x)) end))
    step.(key, Nx.f32([1, 2]))
    assert_raise RuntimeError, ~r/used twice/, fn -> step.(key, Nx.f32([1, 2])) end
  end

  test "the key-reuse check sees a split that is part of a draw", %{nx: nx} do
    Dlrand.check_key_reuse(true)
    on_exit(fn -> Dlrand.check_key_reuse(false) end)
    {_value, next} = EXLA.jit(&Random.normal/1).(nx)
    EXLA.jit(&Random.normal/1).(next)
    EXLA.jit(&Random.normal(&1, replay: true)).(nx)
    assert_raise RuntimeError, ~r/used twice/, fn -> EXLA.jit(&Random.split/1).(nx) end
  end

  test "without the handler, a draw passes through the BEAM", %{key: key} do
    Application.put_env(:dlrand_nx, :custom_call, false)
    on_exit(fn -> Application.delete_env(:dlrand_nx, :custom_call) end)
    draw = &Random.cauchy(&1, shape: {7})
    refute EXLA.to_mlir_module(draw, [key]).mlir_module =~ "dlrand_draw"
    assert_same([key], draw)
  end

  defp assert_same(args, function) do
    forms = fn result ->
      for tensor <- Nx.Defn.Composite.flatten_list([result]),
          do: {tensor.type, tensor.shape, tensor.vectorized_axes, Nx.to_binary(tensor)}
    end

    assert forms.(EXLA.jit_apply(function, args)) == forms.(jit_apply(function, args))
  end
end
