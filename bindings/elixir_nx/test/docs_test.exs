defmodule Dlrand.Nx.DocsTest do
  # The key-reuse check is for the whole node.
  use ExUnit.Case, async: false

  import ExUnit.CaptureIO

  doctest Dlrand.Nx

  test "the training example learns, and uses no key twice" do
    Dlrand.check_key_reuse(true)
    on_exit(fn -> Dlrand.check_key_reuse(false) end)
    assert capture_io(fn -> Code.eval_file("../examples/dropout.exs", __DIR__) end) =~ "after"
  end

  test "the notebook runs" do
    [_install | cells] = blocks(File.read!(Path.expand("../notebooks/tour.livemd", __DIR__)))
    {{before, trained}, _binding} = Code.eval_string(Enum.join(cells))
    assert Nx.to_number(trained) < Nx.to_number(before)
  end

  test "the manual's code runs" do
    manual = File.read!(Path.expand("../../../docs/guides/nx.md", __DIR__))
    [_install | code] = blocks(manual)
    assert code != []
    Code.eval_string(Enum.join(code))
  end

  defp blocks(text), do: for([_, code] <- Regex.scan(~r/```elixir\n(.*?)```/s, text), do: code)
end
