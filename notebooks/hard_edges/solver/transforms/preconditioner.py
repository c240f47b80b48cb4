"""The transform from the sampler's roughly standard normal `z` to the unconstrained vector."""

from dataclasses import dataclass

import numpy as np
from pytensor.tensor import TensorVariable

MAX_KNOT_SPACING = 4.0
_MAX_FUSED_LENGTH = 20

type Vector = np.ndarray | TensorVariable


@dataclass(frozen=True, eq=False)
class RidgeTransform:
    """A triangular map that bends the first axis: `z[0]` sets the others' shift, scale and shear.

    Each field but `knots` has weights of `compute_basis`, and its row for the first axis is zero.
    """

    knots: np.ndarray
    shifts: np.ndarray
    log_scales: np.ndarray
    shears: np.ndarray

    @classmethod
    def build_identity(cls, size: int) -> RidgeTransform:
        zeros = np.zeros((size, 2))
        return cls(np.array([-1.0, 1]), zeros, zeros, np.zeros((size * size, 2)))

    def forward(self, value: np.ndarray) -> np.ndarray:
        basis = compute_basis(value[0], self.knots)
        shear = np.eye(value.size) + (self.shears @ basis).reshape(value.size, -1)
        return np.linalg.solve(shear, value - self.shifts @ basis) / np.exp(self.log_scales @ basis)

    def backward(self, z: Vector) -> Vector:
        basis, size = compute_basis(z[0], self.knots), len(self.shifts)
        scaled = z * np.e ** _multiply_vector(self.log_scales, basis)
        shear = _multiply_vector(self.shears.reshape(size, size, -1), basis)
        return _multiply_vector(self.shifts, basis) + scaled + _multiply_vector(shear, scaled)

    def log_jac_det(self, z: Vector) -> Vector:
        return _multiply_vector(self.log_scales.sum(axis=0), compute_basis(z[0], self.knots))


def _multiply_vector(matrix: Vector, vector: Vector) -> Vector:
    """For a short `vector`, PyTensor fuses this form, and compiles it faster than a BLAS call."""
    is_long = isinstance(matrix, np.ndarray) and matrix.shape[-1] > _MAX_FUSED_LENGTH
    return (
        matrix @ vector if is_long or isinstance(vector, np.ndarray) else (vector * matrix).sum(-1)
    )


def compute_basis(position: Vector, knots: np.ndarray) -> Vector:
    """Multiquadric basis functions. They are linear far from `knots`, and so is a sum of them."""
    return ((position - knots) ** 2 + np.minimum(np.gradient(knots), MAX_KNOT_SPACING) ** 2) ** 0.5


@dataclass(frozen=True, eq=False)
class Preconditioner:
    """`center + sd * (rotation @ ridge.backward(z))`, where None is the identity."""

    center: np.ndarray
    sd: np.ndarray
    rotation: np.ndarray | None = None
    ridge: RidgeTransform | None = None

    def forward(self, unconstrained: np.ndarray) -> np.ndarray:
        z = (unconstrained - self.center) / self.sd
        z = z if self.rotation is None else np.linalg.solve(self.rotation, z)
        return z if self.ridge is None else self.ridge.forward(z)

    def backward(self, z: Vector) -> Vector:
        z = z if self.ridge is None else self.ridge.backward(z)
        return self.center + self.sd * (
            z if self.rotation is None else _multiply_vector(self.rotation, z)
        )

    def log_jac_det(self, z: Vector) -> Vector:
        log_determinant = 0 if self.rotation is None else np.linalg.slogdet(self.rotation)[1]
        ridge_term = self.ridge.log_jac_det(z) if self.ridge else 0
        return np.log(self.sd).sum() + log_determinant + ridge_term

    def pull_back_gradient(self, gradient: np.ndarray) -> np.ndarray:
        """Convert a gradient in the unconstrained vector to one in `z`. The ridge is ignored."""
        return (
            self.sd * gradient if self.rotation is None else self.rotation.T @ (self.sd * gradient)
        )
