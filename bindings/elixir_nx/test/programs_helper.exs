# The tests compile this twice: as it is, and with Dlrand.Nx in the alias.
defmodule Dlrand.Nx.Test.Original do
  @moduledoc false

  import Nx.Defn

  alias Nx.Random, as: Random

  defn literals(key, opts \\ []) do
    {a, key} = Random.uniform(key, -3.7, 11.3, opts)
    {c, key} = Random.normal(key, 0.1, 1.0, opts)
    {d, key} = Random.normal(key, opts)
    {e, key} = Random.uniform(key, 100, 101.1, opts)
    {a, c, d, e, Random.uniform_split(key, 0.001, 0.3, opts)}
  end

  defn parameters(x) do
    typed = &Nx.as_type(&1, Nx.type(x))

    {{-x, x}, {0, 1.7 * x}, {x + 0.3, 9}, {x, 0.3 * x}, {x + 0.3, x}, {0, typed.(Nx.sqrt(2 / 7))},
     {1.5, typed.(2.7)}}
  end

  defn expressions(key, x, opts \\ []) do
    {a, b, c, d, e, f, g} = parameters(x)
    uniform = fn {min, max} -> Random.uniform_split(key, min, max, opts) end
    normal = fn {mean, std} -> Random.normal_split(key, mean, std, opts) end
    {uniform.(a), uniform.(b), uniform.(c), normal.(d), normal.(e), normal.(f), normal.(g)}
  end

  defn integers() do
    key = Random.fold_in(Random.key(5_000_000_000), 5_000_000_001)
    {a, key} = Random.randint(key, -5, 100, shape: {9})
    {b, key} = Random.randint(key, 0, 255, shape: {9}, type: :u8)
    {c, key} = Random.randint(key, -7, Nx.s64(5_000_000_000), shape: {9}, type: :s64)
    {a, b, c, Random.fold_in(key, -1)}
  end

  defn walk(key) do
    while {place = Nx.broadcast(0.0, {3}), key}, i <- 0..4 do
      {step, key} = Random.normal(key, shape: {3})

      jump =
        if Nx.remainder(i, 2) == 0,
          do: Random.uniform_split(Random.fold_in(key, i), 0, 1),
          else: 0.0

      {place, key} = Random.shuffle(key, place + step + jump)
      {place, key}
    end
  end

  defn gradients(key, x) do
    value_and_grad(x, fn x ->
      {noise, key} = Random.normal(key, x, 0.5, shape: Nx.shape(x))
      {scale, key} = Random.uniform(key, -1, x, shape: Nx.shape(x))
      {moved, key} = Random.shuffle(key, x * noise)
      {picked, _key} = Random.choice(key, moved * scale, samples: 7)
      Nx.sum(picked ** 2)
    end)
  end
end
