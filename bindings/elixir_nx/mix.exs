defmodule Dlrand.Nx.MixProject do
  use Mix.Project

  def project do
    [
      app: :dlrand_nx,
      version: "0.2.0",
      elixir: "~> 1.17",
      description: "A faster Nx.Random with the same numbers, and dlrand's other distributions",
      deps: [{:dlrand, path: "../elixir"}, {:nx, "~> 0.13"}]
    ]
  end
end
