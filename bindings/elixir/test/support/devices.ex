defmodule Dlrand.Test.Devices do
  @moduledoc false

  def plugins, do: ["cuda", "opencl"]

  @doc "Why the plugin cannot be tested here, or false."
  def absence(plugin) do
    case Enum.find(Dlrand.plugins(), &(&1.name == plugin)) do
      nil -> "its plugin was not built"
      %{devices: [], problem: problem} -> problem
      _ -> false
    end
  end

  # ExUnit counts skipped tests, but does not say why they were.
  def report_absent do
    for plugin <- plugins(), reason = absence(plugin) do
      IO.puts("skipped: the tests on #{plugin}: #{reason}")
    end
  end
end
