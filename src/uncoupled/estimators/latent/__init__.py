"""The parts of `CalibratedRanking`.

Each item has a latent z = m(x) + ε, and a judge prefers i to j with probability ρ + (1 − 2ρ) Φ((zᵢ − zⱼ)/τ).
Throughout, z is in units in which var ε + τ²/2 = 1. Averaged over ε, that probability is then
ρ + (1 − 2ρ) Φ((mᵢ − mⱼ)/√2), so m can be fitted before it is known how the noise divides into ε and τ.
"""
