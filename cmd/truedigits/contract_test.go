package main

// What every audit must do alike. A new audit needs only a line in contractInputs.

import (
	"encoding/json"
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/truedigits/truedigits/cmd/truedigits/internal/matfile"
	"github.com/truedigits/truedigits/verify"
)

// contractInputs has, for each audit, the arguments of a small, well-conditioned problem.
var contractInputs = map[string]string{
	"svd":         "square.csv",
	"eig":         "square.csv",
	"pca":         "points.csv",
	"kpca":        "points.csv --kernel rbf",
	"lstsq":       "points.csv",
	"flow":        "points.csv --times 1,10",
	"svm":         "points.csv --kernel rbf --C 10",
	"product":     "points.csv",
	"solve":       "square.csv",
	"gp":          "points.csv --kernel rbf --noise 0.3 --test points.csv",
	"kernel-flow": "points.csv --kernel rbf --times 1,10 --test points.csv",
}

// anyReport is what the JSON of all audits shares.
type anyReport struct {
	verify.Header
	Reference verify.Proof
	Routes    []struct {
		Name    string
		Verdict *verify.Judgement
	}
}

// auditRunner runs one audit on its input, with further flags.
type auditRunner struct {
	*testing.T
	line string
}

func (a auditRunner) want(status int, flags string) anyReport {
	a.Helper()
	got := runLine(strings.TrimSpace(a.line + " --format json " + flags))
	var report anyReport
	if err := json.Unmarshal([]byte(got.stdout), &report); err != nil || got.status != status {
		a.Fatalf("%s: status %d, want %d: %v\n%s", flags, got.status, status, err, got.stderr)
	}
	return report
}

func (r anyReport) routeNames() (names []string) {
	for _, route := range r.Routes {
		names = append(names, route.Name)
	}
	return names
}

// changed writes the saved arrays that a result may have, with a function applied to the main one.
func (a auditRunner) changed(path string, change func([]float64), more ...matfile.Array) {
	arrays, err := matfile.ReadArrays(a.Context(), "true.npz", matfile.Options{})
	if err != nil {
		a.Fatal(err)
	}
	info, _ := auditInfo(strings.Fields(a.line)[0])
	roles := resultFlags{wanted: info.Arrays}
	arrays = slices.DeleteFunc(arrays, func(array matfile.Array) bool { return roles.role(array.Name) == "" })
	main := 0
	for arrays[main].Name == "times" {
		main++
	}
	change(arrays[main].Data)
	file, err := os.Create(path)
	if err != nil {
		a.Fatal(err)
	}
	defer file.Close()
	if err := matfile.WriteNPZ(file, append(arrays, more...)...); err != nil {
		a.Fatal(err)
	}
}

func TestEveryAuditKeepsTheContract(t *testing.T) {
	for _, info := range verify.Audits() {
		t.Run(info.Name, func(t *testing.T) {
			inFolderWith(t, map[string]string{
				"square.csv": "4.1,1.3,0.7\n1.3,3.3,0.2\n0.7,0.2,1.9\n",
				"points.csv": "0.1,1.3,1\n1.7,0.2,-1\n0.9,2.1,1\n2.3,1.1,-1\n1.2,1.4,-1\n0.3,0.6,1\n",
			})
			a := auditRunner{t, info.Name + " " + contractInputs[info.Name]}
			a.checkRoutes(info)
			a.checkResults()
			a.checkGates()
			a.checkNotProved()
		})
	}
}

func (a auditRunner) checkRoutes(info verify.AuditInfo) {
	report := a.want(exitDone, "--save-reference true.npz")
	if report.Audit != info.Name || !report.Reference.Certified || len(report.Routes) == 0 {
		a.Errorf("the report is %+v", report)
	}
	for _, name := range report.routeNames() {
		if !slices.ContainsFunc(info.Routes, func(r verify.RouteInfo) bool { return r.Name == name && !r.OnRequest }) {
			a.Errorf("the table lacks the usual route %s", name)
		}
	}
	if got := a.want(exitDone, "--routes none").routeNames(); got != nil {
		a.Errorf("--routes none runs %v", got)
	}
	wantRefusal(a.T, a.line+" --routes none --min-digits 3", "a gate needs")
	sheet := runLine(a.line + " --format csv").stdout
	for _, column := range []string{"route", "true_value", "rel_error", "digits", "trusted", "error"} {
		if header, _, _ := strings.Cut(sheet, "\n"); !slices.Contains(strings.Split(strings.TrimSpace(header), ","), column) {
			a.Errorf("the CSV lacks the column %s", column)
		}
	}
}

func (a auditRunner) checkResults() {
	a.changed("off.npz", func(main []float64) { main[slices.Index(main, slices.Max(main))] *= 1.37 })
	a.changed("nan.npz", func(main []float64) { main[0] = math.NaN() })
	for _, quick := range []string{"", " --quick"} {
		report := a.want(exitDone, "--result true.npz --result off.npz --result nan.npz"+quick)
		for k, want := range []verify.Kind{verify.KindRight, verify.KindWrong, verify.KindWrong} {
			if v := report.Routes[k].Verdict; v == nil || v.Kind != want || k == 0 && v.Digits < 14 {
				a.Errorf("result %d%s: got %+v, want %s", k+1, quick, v, want)
			}
		}
		if quick != "" && len(report.Routes) != 3 {
			a.Errorf("--quick runs %v", report.routeNames())
		}
	}
	if v := a.want(exitDone, "--result true.npz --result-precision bfloat16").Routes[0].Verdict; v.Precision != verify.BFloat16 {
		a.Errorf("a result in bfloat16 is judged in %s", v.Precision)
	}
	if !strings.Contains(strings.SplitN(runLine(a.line+" --result true.npz").stdout, "Read:", 2)[0], " is right") {
		a.Error("the text does not open with the verdict")
	}
}

func (a auditRunner) checkGates() {
	a.changed("whole.npz", func([]float64) {})
	a.want(exitDone, "--result whole.npz --min-digits 12 --strict -o old.json")
	a.want(exitGateFailed, "--result off.npz --min-digits 3")
	a.want(exitGateFailed, "--result nan.npz --min-digits 3")
	a.want(exitGateFailed, "--result true.npz --result off.npz --min-digits 3")
	a.want(exitGateFailed, "--result whole.npz --result-precision float32 --strict")
	a.changed("more.npz", func([]float64) {}, matfile.Array{Name: "stray", Shape: []int{1}, Data: []float64{1}})
	a.want(exitGateFailed, "--result more.npz --strict")
	a.want(exitDone, "--result whole.npz --baseline old.json")
	a.want(exitGateFailed, "--result off.npz --baseline old.json")
}

// checkNotProved gives the proof too few bits. An audit that is exact needs none; any
// other must leave its gate undecided.
func (a auditRunner) checkNotProved() {
	got := runLine(a.line + " --result true.npz --min-digits 12 --max-bits 2 --format json")
	var report anyReport
	if err := json.Unmarshal([]byte(got.stdout), &report); err != nil || len(report.Gates) != 1 {
		a.Fatalf("under a cap: %v, with the gates %v\n%s", err, report.Gates, got.stderr)
	}
	gate := report.Gates[0].Verdict
	passes := got.status == exitDone && gate == verify.Pass && report.Reference.Certified
	if !passes && (got.status != exitNotProved || gate != verify.Undecided) {
		a.Errorf("under a cap: status %d, and the gate is %s", got.status, gate)
	}
}
