defmodule Dlrand.Nx.MixProject do
  use Mix.Project

  @version "0.2.0"

  def project do
    [
      app: :dlrand_nx,
      version: @version,
      elixir: "~> 1.17",
      description: "A faster Nx.Random with the same numbers, and dlrand's other distributions",
      package: [files: ~w(lib notebooks mix.exs README.md), licenses: [], links: %{}],
      deps: [dlrand(), {:nx, "~> 0.13"}, {:exla, "~> 0.13", optional: true}]
    ]
  end

  def application, do: [extra_applications: [:logger]]

  # A checkout has both packages.
  defp dlrand do
    if File.exists?(Path.expand("../elixir/mix.exs", __DIR__)),
      do: {:dlrand, path: "../elixir"},
      else: {:dlrand, "== #{@version}"}
  end
end
