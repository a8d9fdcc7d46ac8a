package studies

import (
	"github.com/truedigits/truedigits/reports/internal/figure"
	"github.com/truedigits/truedigits/reports/internal/wording"
	"github.com/truedigits/truedigits/verify/study"
)

var studyCharts = map[string][]studyChart{
	"martin":        martinCharts,
	"deterioration": deteriorationCharts,
	"mnist":         mnistCharts,
	"spectrum":      kernelCharts,
	"sweep":         sweepCharts,
}

func logAxis(label string) figure.Axis { return figure.Axis{Label: label, Log: true} }

var (
	ratioAxis      = figure.Axis{Label: "m/n"}
	widthAxis      = figure.Axis{Label: "number of features m", Whole: true}
	studyRoutes    = []string{"svd_digits", "gram_digits"}
	svmRouteDigits = []string{"kkt_digits", "smo_digits", "smo_cache32_digits"}
)

const aboutSVMRoutes = " Higher is better, and 17 stands for exact. kkt is LU on the true support set; " +
	"SMO stops at 1e-12, or after 100000 steps."

func ofKind(kind string) func(study.Settings, study.Row) bool {
	return func(_ study.Settings, r study.Row) bool { return r.Kind == kind }
}

// ofFirstKind picks the rows of the first kind of features: ReLU, unless that was left out.
func ofFirstKind(s study.Settings, r study.Row) bool {
	return len(s.Features) > 0 && r.Kind == s.Features[0]
}

var martinCharts = []studyChart{
	{
		name:       "values",
		title:      "Figure 1a: singular values",
		table:      "graded",
		x:          wording.IndexAxis,
		y:          logAxis("singular value σ"),
		quantities: []string{"svd_value", "gram_value", "stored_value", "true_value"},
		caption: "A route is right where it follows the true values 2⁻ʲ. " +
			"Storing the matrix in float64 already loses the last quarter. " +
			"Values that a route gives as 0 are left out.",
	},
	{
		name:       "vectors",
		title:      "Figure 1b: right singular vectors",
		table:      "graded",
		x:          wording.IndexAxis,
		y:          figure.Axis{Label: "cosine with the true vector"},
		quantities: []string{"svd_cosine", "gram_cosine"},
		caption:    "At 1 a vector is right.",
	},
	{
		name:  "kernels",
		title: "Kernel PCA with nonlinear kernels",
		table: "kernels",
		x:     wording.IndexAxis,
		y:     logAxis("σ/σ₁"),
		quantities: []string{
			"gram_value",
			"true_value",
		},
		medians: true,
		rules:   []figure.Rule{{Label: "√ε", At: figure.Of(0x1p-26)}},
		caption: "Square roots of the kernel matrix's eigenvalues, as medians over the seeds. " +
			"The computed ones leave the true ones near √ε.",
	},
	{
		name:       "svm",
		title:      "Martin's SVM",
		table:      "hard-margin",
		x:          figure.Axis{Label: "m", Whole: true},
		y:          wording.DigitsAxis,
		quantities: svmRouteDigits,
		only:       ofKind("original"),
		style:      figure.LineMarkers,
		medians:    true,
		caption:    "Digits of w." + aboutSVMRoutes,
	},
	{
		name:       "translated",
		title:      "Martin's SVM, translated",
		table:      "hard-margin",
		x:          figure.Axis{Label: "m", Whole: true},
		y:          wording.DigitsAxis,
		quantities: svmRouteDigits,
		only:       ofKind("translated"),
		style:      figure.LineMarkers,
		caption:    "Digits of w, which the translation does not change." + aboutSVMRoutes,
	},
	{
		name:  "soft",
		title: "The soft margin",
		table: "soft-margin",
		x:     logAxis("C"),
		y:     wording.DigitsAxis,
		quantities: []string{
			"kkt_digits",
			"smo_cache32_digits",
		},
		style:   figure.LineMarkers,
		caption: "Digits of w, for points near the origin and shifted by 1e4." + aboutSVMRoutes,
	},
}

func envelopeChart(number, kind string) studyChart {
	return studyChart{
		name:       "envelope-" + kind,
		title:      "Figure " + number + ": the rise of the test error, " + kind + " features",
		table:      "paths",
		x:          logAxis("time t"),
		y:          logAxis("test RMSE less its minimum"),
		quantities: []string{"rise"},
		medians:    true,
		floor:      1e-6,
		only: func(s study.Settings, r study.Row) bool {
			return r.Kind == kind && s.N <= 2*r.M && r.M <= 8*s.N
		},
		finish: addEnvelope("envelope-" + kind),
		caption: "Medians over the seeds, from the minimum on. The dashed line is the median of the least c·√t " +
			"above a seed's curves.",
	}
}

var deteriorationCharts = []studyChart{
	{
		name:       "path",
		title:      "Figure 2: the path at m = n",
		table:      "paths",
		x:          logAxis("time t"),
		y:          logAxis("RMSE, and ‖a‖"),
		quantities: []string{"test_rmse", "train_rmse", "norm"},
		floor:      1e-5,
		only:       func(s study.Settings, r study.Row) bool { return ofFirstKind(s, r) && r.M == s.N },
		caption: "The test error falls, stays low, and then rises with the norm of the coefficients. " +
			"The training error goes on to 0.",
	},
	{
		name:       "widths",
		title:      "Figure 3: the test error for each m",
		table:      "paths",
		x:          logAxis("time t"),
		y:          logAxis("test RMSE"),
		quantities: []string{"test_rmse"},
		only:       ofFirstKind,
		medians:    true,
		caption:    "Medians over the seeds. The nearer m is to n, the higher and the later the rise.",
	},
	envelopeChart("4", "relu"),
	envelopeChart("5", "indicator"),
	{
		name:       "digits",
		title:      "Correct digits along the path at m = n",
		table:      "routes",
		x:          logAxis("time t"),
		y:          wording.DigitsAxis,
		quantities: studyRoutes,
		caption:    "Digits of the coefficients in float64. Higher is better.",
	},
}

var mnistCharts = []studyChart{
	{
		name:  "error",
		title: "Figures 1a and 1c: the test error",
		table: "widths",
		x:     widthAxis,
		y:     logAxis("test MSE"),
		style: figure.LineMarkers,
		quantities: []string{
			"mse_1e4_steps",
			"mse_1e5_steps",
			"mse_1e6_steps",
			"mse_1e7_steps",
			"mse_1e8_steps",
			"mse_min_norm",
		},
		medians: true,
		caption: "Medians over the seeds. The peak of the minimum-norm solution at m = n takes very many steps of " +
			"gradient descent to appear.",
	},
	{
		name:  "eigenvalue",
		title: "Figure 1a: the smallest eigenvalue",
		table: "widths",
		x:     widthAxis,
		y:     logAxis("smallest nonzero eigenvalue"),
		quantities: []string{
			"smallest_eigenvalue",
		},
		style:   figure.LineMarkers,
		caption: "Of the Gram matrix ΦΦᵀ/(mn). It dips where the test error peaks.",
	},
	{
		name:  "descent",
		title: "Figure 1b: the path at m = n",
		table: "descent",
		x:     logAxis("steps"),
		y:     logAxis("test MSE"),
		quantities: []string{
			"test_mse",
		},
		rules:   []figure.Rule{{Label: "0.05", At: figure.Of(0.05)}},
		caption: "Lower is better.",
	},
	{
		name:       "digits",
		title:      "Correct digits along the path at m = n",
		table:      "descent",
		x:          logAxis("steps"),
		y:          wording.DigitsAxis,
		quantities: studyRoutes,
		caption:    "Digits of the coefficients in float64. Higher is better.",
	},
}

var kernelCharts = []studyChart{
	{
		name:       "spectra",
		title:      "Figure 6: operator, kernel matrix and Gram matrices",
		table:      "spectra",
		x:          wording.IndexAxis,
		y:          logAxis("eigenvalue"),
		quantities: []string{"eigenvalue"},
		medians:    true,
		caption: "Medians over the seeds. The operator's stages are exact. " +
			"Only the Gram matrix with m = n has a tail towards 0.",
	},
	{
		name:       "edge",
		title:      "Figure 7: the smallest eigenvalue",
		table:      "edge",
		x:          ratioAxis,
		y:          logAxis("smallest nonzero eigenvalue"),
		quantities: []string{"smallest_eigenvalue", "predicted"},
		style:      figure.Markers,
		caption: "With twice the samples of Figure 6. The dashed curve is Marchenko and Pastur's edge with one " +
			"fitted constant; at m = n it is 0.",
	},
	{
		name:       "digits",
		title:      "Correct digits of the singular values at m = n",
		table:      "routes",
		x:          wording.IndexAxis,
		y:          wording.DigitsAxis,
		quantities: studyRoutes,
		caption:    "In float64. Higher is better.",
	},
}

var sweepCharts = []studyChart{
	{
		name:       "digits",
		title:      "Correct digits of the minimum-norm solution",
		table:      "sweep",
		x:          ratioAxis,
		y:          wording.DigitsAxis,
		quantities: studyRoutes,
		style:      figure.LineMarkers,
		caption:    "Higher is better. The routes cut off small singular values as numpy.linalg.lstsq does.",
	},
	{
		name: "error", title: "The true test error", table: "sweep", x: ratioAxis, y: logAxis("test RMSE"),
		quantities: []string{"test_rmse", "best_rmse"}, style: figure.LineMarkers,
		caption: "Of the minimum-norm solution, and the best after 1, 10, 100, … steps of gradient descent.",
	},
	{
		name:  "condition",
		title: "The condition number",
		table: "sweep",
		x:     ratioAxis,
		y:     logAxis("condition number of Φ"),
		quantities: []string{
			"condition",
		},
		style:   figure.LineMarkers,
		caption: "The largest singular value over the smallest nonzero one.",
	},
}
