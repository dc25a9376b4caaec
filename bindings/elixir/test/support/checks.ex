defmodule Dlrand.Test.Checks do
  @moduledoc false

  def turn_off do
    Dlrand.use_deterministic_algorithms(false)
    Dlrand.check_key_reuse(false)
  end
end
