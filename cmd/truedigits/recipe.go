package main

import (
	"cmp"
	"context"
	"fmt"

	"github.com/truedigits/truedigits/cmd/truedigits/internal/matfile"
	"github.com/truedigits/truedigits/verify"
)

func matrixKindHelp() helpList {
	list := helpList{title: "Kinds"}
	for _, kind := range verify.MatrixKinds() {
		list.items = append(list.items, helpItem{kind.Name, kind.Summary})
	}
	return list
}

// defineRecipe adds the flags that shape a generated matrix.
func defineRecipe(f *flagSet, r *verify.MatrixRecipe) {
	flags := f.group(groupRecipe)
	flags.Var(valueOf(&r.Rows, positiveCount), "rows", "make `N` rows (default: the kind's own size, or as --cols)")
	flags.Var(valueOf(&r.Cols, positiveCount), "cols", "make `N` columns (default: the kind's own size, or as --rows)")
	flags.Uint64Var(&r.Seed, "seed", 0, "the seed `N` of a random kind (default 0)")
	flags.Var(valueOf(&r.Rank, positiveCount), "rank", "graded, spectrum: keep `N` nonzero singular values")
	flags.Var(valueOf(&r.Decades, positiveNumber.parseFloat), "decades", "spectrum: the values fall from 1 to 10^−`D` (default 12)")
	flags.Var(listOf(&r.Values, nonNegativeNumber.parseFloat), "values", "spectrum: the singular `VALUES` themselves, between commas")
	flags.Var(valueOf(&r.Dim, positiveCount), "dim", "relu, indicator: the points' dimension `N` (default 10); wilkinson: the blocks' order (default 21)")
	flags.Var(valueOf(&r.Epsilon, positiveNumber.parseFloat), "epsilon", "lauchli: the diagonal `E`; wilkinson: the glue (default 1e-8)")
}

// recipeShape is about the size that the flags ask for. It is 0×0 for a kind's own size, which is small.
func recipeShape(r verify.MatrixRecipe) (rows, cols int) {
	cols = cmp.Or(r.Cols, r.Rows, len(r.Values))
	return cmp.Or(r.Rows, cols), cols
}

// generate makes a matrix, if there is the memory for it.
func generate(ctx context.Context, c *call, recipe verify.MatrixRecipe, limits matfile.Limits) (verify.Data, error) {
	rows, cols := recipeShape(recipe)
	bytesPerEntry := 16.0
	if recipe.Exact {
		bytesPerEntry = 400
	}
	if err := limits.Memory.Check(fmt.Sprintf("a %d×%d matrix", rows, cols), bytesPerEntry*float64(rows)*float64(cols)); err != nil {
		return verify.Data{}, err
	}
	c.progress.begin("generating the matrix")
	return verify.Generate(ctx, recipe)
}
