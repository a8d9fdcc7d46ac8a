package linalg

import (
	"context"

	"github.com/truedigits/truedigits/linalg/internal/rank"
)

// Rank returns a lower bound on the rank of m's midpoint, and whether that is
// proved to be the rank. It is, unless the proof would take more than about
// 4·10¹⁰ operations.
func Rank(ctx context.Context, m *Matrix) (atLeast int, proved bool) {
	rows, cols := m.Dims()
	return rank.Of(ctx, m.mid, min(rows, cols))
}
