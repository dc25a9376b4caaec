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

  test "the manual's code runs" do
    [_base, manual] =
      "../../../docs/elixir.md"
      |> Path.expand(__DIR__)
      |> File.read!()
      |> String.split("\n## Nx\n")

    blocks =
      for [_, code] <- Regex.scan(~r/```elixir\n(.*?)```/s, manual),
          not (code =~ "subdir:"),
          do: code

    assert blocks != []
    Code.eval_string(Enum.join(blocks))
  end
end
