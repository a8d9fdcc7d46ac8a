package main

import (
	"context"

	"github.com/truedigits/truedigits/verify"
)

func solveCommand() command {
	return command{
		name: "solve", usage: "A [B] [flags]",
		about: "Proves every entry of the solution of AX = B, or of the inverse for one file, with log|det A| and its " +
			"sign. " +
			"It says whether a failed Cholesky factorisation is the matrix's fault or rounding's." + aboutFiles,
		examples: []example{
			{"Is my solution right?", "solve A.npy b.npy --result x.npy"},
			{"What float32 does to the inverse and the Cholesky factor", "solve K.csv --cholesky --precision float32"},
			{"Fail in CI unless your solver is backward stable", "solve A.mtx B.npy --result mine.npz --max-backward-error 100"},
		},
		define: defineSolve,
	}
}

// solveAudit holds the flags of solve.
type solveAudit struct {
	*audit
	solve  verify.SolveOptions
	jitter number
}

func defineSolve(f *flagSet) action {
	a := &solveAudit{audit: newAudit(f, auditSetup{takesSecond: true, takesComplex: true})}
	o, flags := &a.solve, f.group("The system")
	flags.BoolVar(&o.Cholesky, "cholesky", false, "also prove the lower Cholesky factor L")
	flags.BoolVar(&o.Upper, "upper", false, "make that the upper factor, as scipy.linalg.cholesky and MATLAB do")
	flags.Var(valueOf(&a.jitter, anyNumber.parse), "jitter", "add `S` to the diagonal, with no rounding")
	flags.Var(valueOf(&o.Uplo, parseTriangle), "uplo", "read only one triangle, `lower|upper`, of a symmetric matrix")
	flags.Var(valueOf(&o.Triangular, parseTriangle), "triangular",
		"read only one triangle, `lower|upper`, and take the rest as 0")
	flags.BoolVar(&o.Transpose, "transpose", false, "transpose the matrix")
	flags.BoolVar(&o.Conjugate, "conjugate", false, "conjugate a complex matrix")
	return a.run
}

func (a *solveAudit) run(ctx context.Context, c *call) error {
	if err := a.begin(c); err != nil {
		return err
	}
	first, second, err := a.readOperands(ctx, c)
	if err != nil {
		return err
	}
	results, err := ownResults(ctx, c, a.audit, a.ownArrays)
	if err != nil {
		return err
	}
	a.solve.Jitter = a.jitter.value(a.reading.Exact)
	rows, cols := first.Dims()
	if a.solve.Options, err = a.start(ctx, c, rows, cols, a.memory(first, second)); err != nil {
		return err
	}
	return conclude(ctx, c, a.audit, results, func(result *verify.ArrayResult) (*verify.Comparison, error) {
		a.solve.Result = result
		return verify.Solve(ctx, first, optional(second), a.solve)
	})
}

// ownArrays arranges a --result. Without right-hand sides, an array that has no better name
// than x is the factor if that is asked for, and else the inverse.
func (a *solveAudit) ownArrays(own *ownResult) (*verify.ArrayResult, error) {
	name := "inverse"
	if a.solve.Cholesky {
		name = "L"
	}
	_, taken := own.arrays[name]
	if x, has := own.arrays["x"]; has && !taken && a.secondPath == "" {
		own.arrays[name] = x
		delete(own.arrays, "x")
	}
	return arrayResult(own)
}

// memory estimates the peak bytes, from the entries of the matrix and of the answers.
func (a *solveAudit) memory(first verify.Data, second *verify.Data) float64 {
	const forMatrix, forAnswer, forAnswerDigit = 300, 450, 3
	n, _ := first.Dims()
	columns := n
	if second != nil {
		_, columns = second.Dims()
	}
	if a.solve.Cholesky {
		columns += n
	}
	bytes := float64(n) * (forMatrix*float64(n) + float64(forAnswer+forAnswerDigit*a.options.Digits)*float64(columns))
	if first.Imag != nil || second != nil && second.Imag != nil {
		return 4 * bytes
	}
	return bytes
}
