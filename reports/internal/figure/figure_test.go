package figure

import (
	"bytes"
	"encoding/xml"
	"errors"
	"flag"
	"image/png"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/recorder"
)

var gallery = flag.String("gallery", "", "write the test figures into this `folder`")

func points(ys ...Value) []Point {
	all := make([]Point, len(ys))
	for i, y := range ys {
		all[i] = Point{X: Of(i + 1), Y: y}
	}
	return all
}

func labels(s scale) string {
	var all []string
	for _, tick := range s.ticks() {
		if !tick.IsMinor() {
			all = append(all, strings.ReplaceAll(tick.Label, raised, "^"))
		}
	}
	return strings.Join(all, " ")
}

func TestTicks(t *testing.T) {
	logarithmic := Axis{Log: true}
	for _, c := range []struct {
		name   string
		axis   Axis
		values []Value
		want   string
	}{
		{"decades", logarithmic, []Value{Of(1e-40), Of(1)}, "10^−40 10^−30 10^−20 10^−10 10^0"},
		{"constant", logarithmic, []Value{Of(1e-16), Of(1e-16)}, "10^−17 10^−16 10^−15"},
		{"within a decade", logarithmic, []Value{Of(2), Of(3)}, "10^0 10^1"},
		{"zero and infinity", logarithmic, []Value{Of(0), Of(1), Of(100), Of(math.Inf(1))}, "10^0 10^1 10^2 0 ∞"},
		{"negative", logarithmic, []Value{Of(-1e-2), Of(1)}, "10^−2 10^−1 10^0"},
		{"subnormal", logarithmic, []Value{Of(5e-324)}, "10^−324 10^−323"},
		{"beyond float64", logarithmic, []Value{Pow10(-5000, false), Pow10(5000, false)}, "10^−4000 10^−2000 10^0 10^2000 10^4000"},
		{"nothing", logarithmic, []Value{{}}, "10^0 10^1"},
		{"one index", Axis{Whole: true}, []Value{Of(1)}, "0 1 2"},
		{"two indices", Axis{Whole: true}, []Value{Of(1), Of(2)}, "1 2"},
		{"fractions", Axis{}, []Value{Of(-0.1), Of(0.25)}, "−0.10 −0.05 0.00 0.05 0.10 0.15 0.20 0.25"},
		{"linear beyond float64", Axis{}, []Value{Of(0), Pow10(400.6, false)}, "0 1·10^400 2·10^400 3·10^400 4·10^400"},
		{"names", Axis{Names: []string{"a", "a very long column name"}}, []Value{Of(1), Of(2)}, "a a very long c…"},
	} {
		if got := labels(newScale(c.axis, c.values)); got != c.want {
			t.Errorf("%s: ticks are %q, want %q", c.name, got, c.want)
		}
	}
}

var awkward = []Value{
	{},
	Of(0),
	Of(1),
	Of(1 + 1e-15),
	Of(-1),
	Of(1e-16),
	Of(5e-324),
	Of(-math.MaxFloat64),
	Of(math.Inf(1)),
	Of(math.Inf(-1)),
	Of(math.NaN()),
	Pow10(-1e9, false),
	Pow10(1e9, true),
	Pow10(1e300, false),
	Pow10(-1e300, false),
}

func TestEveryValueLiesOnItsScale(t *testing.T) {
	for _, axis := range []Axis{{}, {Log: true}, {Whole: true}} {
		for _, a := range awkward {
			for _, b := range awkward {
				s := newScale(axis, []Value{a, b})
				if at, ok := s.position(a); ok && !(at >= 0 && at <= 1) {
					t.Errorf("%+v with %v and %v: the first lies at %v", axis, a, b, at)
				}
				if n := len(strings.Fields(labels(s))); n < 1 || n > mostTicks+3 {
					t.Errorf("%+v with %v and %v has the ticks %q", axis, a, b, labels(s))
				}
			}
		}
	}
}

func examples() []Figure {
	var train, test, sweep []Point
	for e := -2.0; e <= 14; e += 0.25 {
		time := Pow10(e, false)
		train = append(train, Point{X: time, Y: Pow10(-math.Pow(1.25, e), false)})
		y := 0.01 + 1/(1+math.Pow(10, e/2)) + math.Pow(10, e/2-7)
		test = append(test, Point{X: time, Y: Of(y), Low: Of(y / 10), High: Of(y * 10)})
	}
	train = append(train, Point{X: Of(math.Inf(1)), Y: Of(0)})
	test = append([]Point{{X: Of(0), Y: Of(1)}}, test...)
	for x := 0.5; x <= 1.5; x += 0.125 {
		sweep = append(sweep,
			Point{X: Of(x), Y: Of(4 + 20*math.Abs(x-1)), Low: Of(3 + 18*math.Abs(x-1)), High: Of(6 + 20*math.Abs(x-1))})
	}
	names := []string{"intercept", "GNP deflator", "unemployed", "armed forces", "population", "year", "<b>&"}
	all := []Figure{
		{Name: "time", X: Axis{Label: "time", Log: true}, Y: Axis{Label: "error", Log: true},
			Series:  []Series{{Name: "training", Color: 1, Points: train}, {Name: "test", Color: 2, Points: test}},
			Rules:   []Rule{{Label: "best stop", At: Of(1e9), Vertical: true}, {Label: "ε·σ₁ √λ", At: Of(1e-16)}},
			Regions: []Region{{Label: "not trusted", From: Of(1e11)}}},
		{Name: "bars", X: Axis{Names: names}, Y: Axis{Label: "correct digits"}, Series: []Series{
			{Name: "qr", Style: Bars, Color: 1, Points: points(Of(12), Of(11), Of(13), Of(14), Of(9), Of(10), Of(3))},
			{
				Name:   "normal",
				Style:  Bars,
				Color:  2,
				Points: points(Of(6), Of(0), Of(7), Value{}, Of(2), Of(5), Of(-2)),
			},
		}},
		{
			Name:   "ranges",
			X:      Axis{Label: "m/n"},
			Series: []Series{{Name: "median", Style: Markers, Color: 3, Points: sweep}},
		},
		{Name: "point", Y: Axis{Log: true}, Series: []Series{{Name: "true", Points: points(Of(1e-16))}}},
		{Name: "empty"},
		heatExample(0, 0), heatExample(1, 1), heatExample(5, 8), heatExample(150, 100),
	}
	for _, log := range []bool{false, true} {
		f := Figure{Name: map[bool]string{false: "awkward", true: "awkward-log"}[log], Y: Axis{Log: log}}
		for style := Line; style <= Bars; style++ {
			f.Series = append(f.Series,
				Series{Name: "style", Style: style, Color: Color(style), Points: points(awkward...)})
		}
		all = append(all, f)
	}
	return all
}

func TestFiles(t *testing.T) {
	for i, f := range examples() {
		f.Title = "</text> " + f.Name
		for _, kind := range []string{"svg", "pdf", "png"} {
			if kind == "png" && i > 0 && *gallery == "" {
				continue // slow, and drawn by the same calls
			}
			data, err := f.File(kind)
			if err == nil {
				err = checkFile(kind, data)
			}
			if err == nil && *gallery != "" {
				err = os.WriteFile(filepath.Join(*gallery, f.Name+"."+kind), data, 0o666)
			}
			if err != nil {
				t.Errorf("%s.%s: %v", f.Name, kind, err)
			}
		}
	}
}

func checkFile(kind string, data []byte) error {
	switch {
	case kind == "png":
		_, err := png.Decode(bytes.NewReader(data))
		return err
	case kind == "pdf" && !bytes.HasSuffix(bytes.TrimSpace(data), []byte("%%EOF")):
		return errors.New("the file is not whole")
	case kind == "svg" && (bytes.Contains(data, []byte("NaN")) || bytes.Contains(data, []byte("Inf"))):
		return errors.New("a coordinate is not finite")
	}
	for decoder := xml.NewDecoder(bytes.NewReader(data)); kind == "svg"; {
		if _, err := decoder.Token(); err == io.EOF {
			break
		} else if err != nil {
			return err
		}
	}
	return nil
}

func TestLinesBreakWhereTheScaleDoes(t *testing.T) {
	series := Series{Points: points(Of(2), Of(1), Value{}, Of(1), Of(0), Of(0), Of(-1), Of(-2), Of(-3))}
	for log, want := range map[bool][]int{true: {2, 1, 2, 3}, false: {2, 6}} {
		var got []int
		for _, run := range newChart(Figure{Y: Axis{Log: log}, Series: []Series{series}}).runs(series.Points) {
			got = append(got, len(run))
		}
		if !slices.Equal(got, want) {
			t.Errorf("log %v: runs of %v points, want %v", log, got, want)
		}
	}
}

func TestThinningKeepsOutliers(t *testing.T) {
	places := make([]vg.Point, 5000)
	for i := range places {
		places[i] = vg.Point{X: vg.Length(i) / 16, Y: vg.Length(i % 23)}
	}
	places[2501].Y = 60
	if kept := sparse(places); len(kept) > mostMarkers || !slices.Contains(kept, places[2501]) {
		t.Errorf("%d markers are kept; the outlier: %v", len(kept), slices.Contains(kept, places[2501]))
	}
}

type recording struct {
	recorder.Canvas
	io.WriterTo
}

func (*recording) Size() (w, h vg.Length) { return width, height }

func TestPDFTextIsDrawnAsShapes(t *testing.T) {
	var canvas recording
	style := textStyle(labelSize)
	style.Handler.Draw(mendedPDF{&canvas}, "√ε·σ₁", style, vg.Point{})
	last, ok := canvas.Actions[len(canvas.Actions)-1].(*recorder.Fill)
	if !ok || len(last.Path) < 20 {
		t.Errorf("the text was drawn by %T", canvas.Actions[len(canvas.Actions)-1])
	}
}

func TestDistantRulesDoNotFlattenTheData(t *testing.T) {
	f := Figure{
		Y:      Axis{Log: true},
		Series: []Series{{Points: points(Of(1000), Of(2), Of(0))}},
		Rules:  []Rule{{Label: "floor", At: Of(1e-13)}, {Label: "near", At: Of(0.1)}, {Label: "roof", At: Of(1e9)}},
	}
	if y := newChart(f).y; y.low != -1 || y.high != 3 {
		t.Errorf("the axis runs from 10^%g to 10^%g", y.low, y.high)
	}
	svg, err := f.Inline()
	for _, label := range []string{">↓ floor<", ">near<", ">↑ roof<"} {
		if err != nil || !strings.Contains(string(svg), label) {
			t.Errorf("no %s in the figure (%v)", label, err)
		}
	}
}
