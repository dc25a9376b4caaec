"""The samplers as a JAX primitive for CPU and CUDA, for use under JAX's transforms and on meshes.

A philox key is an array of four uint32 on the last axis, so it needs no 64-bit mode, and a secret
key one of eight. JAX's own threefry keys, and a `dlrand.Key` or `KeyBatch`, work too.

>>> noise = jax.jit(lambda key: dlrand.jax.normal(key, (7, 8)))(dlrand.jax.key(42))
>>> np.array_equal(noise, dlrand.normal(dlrand.key(42), (7, 8)))
True

The keywords are `dtype`, `out_sharding`, `global_shape`, `offset`, which may be traced, `replay`
and `check`.
"""

from . import _loops
from ._front import samplers as _samplers
from ._keys import fold_in as fold_in
from ._keys import from_jax_key as from_jax_key
from ._keys import key as key
from ._keys import split as split

_loops.register()

# BEGIN GENERATED samplers
bits = _samplers.bits
uniform = _samplers.uniform
normal = _samplers.normal
randint = _samplers.randint
bernoulli = _samplers.bernoulli
truncated_normal = _samplers.truncated_normal
exponential = _samplers.exponential
gumbel = _samplers.gumbel
laplace = _samplers.laplace
logistic = _samplers.logistic
cauchy = _samplers.cauchy
lognormal = _samplers.lognormal
gamma = _samplers.gamma
loggamma = _samplers.loggamma
beta = _samplers.beta
chisquare = _samplers.chisquare
student_t = _samplers.student_t
rademacher = _samplers.rademacher
geometric = _samplers.geometric
poisson = _samplers.poisson
binomial = _samplers.binomial
dirichlet = _samplers.dirichlet
multivariate_normal = _samplers.multivariate_normal
multinomial = _samplers.multinomial
categorical = _samplers.categorical
choice = _samplers.choice
permutation = _samplers.permutation
shuffle = _samplers.shuffle
dropout = _samplers.dropout
add_noise = _samplers.add_noise
stochastic_round = _samplers.stochastic_round
weibull = _samplers.weibull
sample_tokens = _samplers.sample_tokens
token_logprobs = _samplers.token_logprobs
pareto = _samplers.pareto
rayleigh = _samplers.rayleigh
triangular = _samplers.triangular
wald = _samplers.wald
f = _samplers.f
negative_binomial = _samplers.negative_binomial
von_mises = _samplers.von_mises
discrete_laplace = _samplers.discrete_laplace
discrete_gaussian = _samplers.discrete_gaussian
stochastic_add = _samplers.stochastic_add
# END GENERATED
