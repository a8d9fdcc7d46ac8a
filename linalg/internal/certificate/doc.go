// Package certificate decides what is true about a symmetric eigenproblem. It is
// the trusted half of the solver: a [Prover] reads the matrix from its source and
// takes from package refine only candidate vectors and precisions, and whatever
// those are, its conclusions hold.
//
// # The theorems
//
// A is any symmetric matrix in a ball, and the rows vⱼ of V are any n candidate
// vectors. Take any numbers μⱼ, and let rⱼ = Avⱼ − μⱼvⱼ. For a set J of k indices
// let ρ = ‖R_J‖_F, let α ≥ ‖V_J·V_Jᵀ − I‖₂ be at most 2⁻²⁰, and let the μⱼ of J
// lie within h of c.
//
//  1. Values. On the span of V_J, ‖(A − c)x‖ ≤ (h√(1+α) + ρ)/√(1−α)·‖x‖. By the
//     minimax theorem at least k eigenvalues lie within that radius of c. If the
//     sets J partition the indices and their intervals are disjoint, each holds
//     exactly its k, in order.
//  2. Vectors. Let gap be the distance from J's interval to the others. The part
//     of V_J outside J's invariant subspace has norm at most s = ρ/gap. The part
//     inside has singular values within α + s of 1, and so lies within α + s of its
//     polar factor Q, an orthonormal basis of the subspace: ‖V_J − Q‖₂ ≤ α + 2s.
//     The rows of Q are eigenvectors only if the k values are equal.
//  3. A lone value. Write the unit vector v/‖v‖ as Σ cᵢqᵢ in eigenvectors, and let
//     d be the distance of μ from v's Rayleigh quotient, so |Σ cᵢ²(λᵢ − μ)| = d.
//     The other terms sum to at most ‖r‖²/(‖v‖²·gap), and cⱼ² ≥ 1 − s²/‖v‖². So if
//     s ≤ ½, then |λ − μ| ≤ 2(d + ρ·s).
//
// No precision proves that two values are equal, or that one is zero. That takes
// exact arithmetic, in equal.go and zeros.go.
package certificate
