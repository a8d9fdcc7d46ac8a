// Package lists picks items of slices by index.
package lists

// At returns items[i], or otherwise if there is none.
func At[T any](items []T, i int, otherwise T) T {
	if i < 0 || i >= len(items) {
		return otherwise
	}
	return items[i]
}

// UpTo returns 0, 1, …, n−1.
func UpTo(n int) []int {
	indices := make([]int, n)
	for i := range indices {
		indices[i] = i
	}
	return indices
}

// Pick returns the items at the indices.
func Pick[T any](items []T, indices []int) []T {
	picked := make([]T, len(indices))
	for i, j := range indices {
		picked[i] = items[j]
	}
	return picked
}
