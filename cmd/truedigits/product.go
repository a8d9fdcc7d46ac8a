package main

import (
	"context"

	"github.com/truedigits/truedigits/verify"
)

func productCommand() command {
	return command{
		name: "product", usage: "A [B] [flags]",
		about: "Proves every entry of AB, or of AᵀA for one file; or, with --form, of the covariances or correlations of the " +
			"columns, or the distances or kernel values of the rows. It tells cancellation from a bad formula." + aboutFiles,
		lists: []helpList{kernelHelp()},
		examples: []example{
			{"Did the GPU round the operands to TF32?", "product A.npy B.npy --result C.npy"},
			{"What the one-pass formula does to your covariances", "product data.csv --form cov"},
			{"Check scikit-learn's distances", "product X.npy --form distances --result D.npy --min-digits 6"},
		},
		define: defineProduct,
	}
}

// productAudit holds the flags of product.
type productAudit struct {
	*audit
	product   verify.ProductOptions
	kernel    kernelFlags
	transpose string
}

func defineProduct(f *flagSet) action {
	a := &productAudit{audit: newAudit(f, auditSetup{takesSecond: true, takesComplex: true})}
	o, flags := &a.product, f.group("The matrix")
	flags.Var(valueOf(&o.Form, oneOf("product", "cov", "corr", "distances", "kernel")), "form",
		"the `FORM` of an entry: product, cov, corr, distances or kernel (default product, or kernel with --kernel)")
	flags.Var(valueOf(&o.Divisor, oneOf("1", "n", "n-1")), "divisor",
		"divide each sum of n terms by `D`: 1, n or n-1 (default 1, and n-1 for cov)")
	flags.BoolVar(&o.Squared, "squared", false, "square the distances")
	flags.Var(valueOf(&a.transpose, oneOf("a", "b", "both", "none")), "transpose",
		"transpose `WHICH` file first: a, b, both or none; so a gives AAᵀ for one file")
	flags.BoolVar(&o.NoConjugate, "no-conjugate", false, "do not conjugate a complex matrix when it is transposed")
	a.kernel.define(f, 1)
	return a.run
}

func (a *productAudit) run(ctx context.Context, c *call) (err error) {
	o := &a.product
	o.TransposeA = a.transpose == "a" || a.transpose == "both"
	o.TransposeB = a.transpose == "b" || a.transpose == "both"
	if o.Form == "" && c.flags.given("kernel") {
		o.Form = "kernel"
	}
	if o.Form == "kernel" {
		o.Kernel, err = a.kernel.kernel(c, a.reading.Exact)
	} else {
		err = c.flags.refuse("belongs to --form kernel; leave one of them out", flagNames(c.flags.group(groupKernel))...)
	}
	if err != nil {
		return err
	}
	if err := a.begin(c); err != nil {
		return err
	}
	first, second, err := a.readOperands(ctx, c)
	if err != nil {
		return err
	}
	rows, cols := first.Dims()
	return a.compare(ctx, c, rows, cols, a.memory(first, second),
		func(options verify.Options, result *verify.ArrayResult) (*verify.Comparison, error) {
			o.Options, o.Result = options, result
			return verify.Product(ctx, first, optional(second), *o)
		})
}

// memory estimates the peak bytes, from the entries of the operands and of the answer.
func (a *productAudit) memory(first verify.Data, second *verify.Data) float64 {
	const forOperand, forAnswer = 120, 250
	dims := func(d verify.Data, transposed bool) (rows, cols float64) {
		r, c := d.Dims()
		if transposed {
			r, c = c, r
		}
		return float64(r), float64(c)
	}
	rows, cols := dims(first, a.product.TransposeA)
	otherRows, otherCols := rows, cols
	if second != nil {
		otherRows, otherCols = dims(*second, a.product.TransposeB)
	}
	answer := cols * otherCols
	switch form := a.product.Form; {
	case form == "distances" || form == "kernel":
		answer = rows * otherRows
	case second != nil && form != "cov" && form != "corr":
		answer = rows * otherCols
	}
	return forOperand*max(rows*cols, otherRows*otherCols) + forAnswer*answer
}
