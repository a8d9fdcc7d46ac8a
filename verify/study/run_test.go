package study

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/truedigits/truedigits/verify"
)

// memoryStore takes so many cells, and is then full.
type memoryStore struct {
	mutex sync.Mutex
	cells map[string][]byte
	room  int
}

var errFull = errors.New("no space left")

func newStore(room int) *memoryStore { return &memoryStore{cells: map[string][]byte{}, room: room} }

func (s *memoryStore) Load(cell string) []byte {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return s.cells[cell]
}

func (s *memoryStore) Save(cell string, data []byte) error {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.room == 0 {
		return errFull
	}
	s.cells[cell], s.room = data, s.room-1
	return nil
}

// tiny has 6 cells.
var tiny = Settings{Name: "sweep", N: 10, M: []int{5, 10, 15}, Seeds: 2, TestRows: 10}

func wantSameFindings(t *testing.T, got, want *Findings) {
	t.Helper()
	gotJSON, _ := json.Marshal(got)
	if wantJSON, err := json.Marshal(want); err != nil || string(gotJSON) != string(wantJSON) {
		t.Errorf("got  %s\nwant %s", gotJSON, wantJSON)
	}
}

func TestShardsGiveThePlainRun(t *testing.T) {
	plan, want := mustPlan(t, tiny, nil), mustRun(t, tiny, nil)
	for _, shards := range []int{1, 4, 9} {
		store, total := newStore(6), 0 // so no cell can be computed twice
		for shard := range shards {
			cells, err := plan.RunShard(t.Context(), shard, shards, Options{Store: store})
			if total += cells; err != nil || len(store.cells) != total {
				t.Fatalf("shard %d/%d: %v, with %d cells stored of %d", shard, shards, err, len(store.cells), total)
			}
		}
		got, err := plan.Run(t.Context(), Options{Store: store})
		if err != nil || total != 6 {
			t.Fatal(err, total)
		}
		wantSameFindings(t, got, want)
	}
}

func TestResumeAfterAFullStore(t *testing.T) {
	plan, store := mustPlan(t, tiny, nil), newStore(4)
	if f, err := plan.Run(t.Context(), Options{Store: store, Jobs: 2}); f != nil || !errors.Is(err, errFull) {
		t.Fatalf("got %v, %v", f, err)
	}
	store.room = 2
	var fractions []float64
	got, err := plan.Run(t.Context(), Options{Store: store, Jobs: 2, Progress: func(_ string, done float64) { fractions = append(fractions, done) }})
	if err != nil {
		t.Fatal(err)
	}
	wantSameFindings(t, got, mustRun(t, tiny, nil))
	if !slices.IsSorted(fractions) || math.Abs(fractions[len(fractions)-1]-1) > 1e-9 {
		t.Errorf("progress %v", fractions)
	}
}

func TestCellsDoNotDependOnTheGrid(t *testing.T) {
	other := tiny
	other.M, other.Features = []int{10}, []string{"relu", "indicator"}
	got, want := mustRun(t, other, nil).Tables[0].Rows[0], mustRun(t, tiny, nil).Tables[0].Rows[1]
	if got.Case != want.Case || !slices.Equal(got.Values, want.Values) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestCancelledRunStoresNothingUnfinished(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	store := newStore(6)
	f, err := mustPlan(t, tiny, nil).Run(ctx, Options{Store: store, Progress: func(string, float64) { cancel() }})
	if f != nil || !errors.Is(err, context.Canceled) || len(store.cells) > 0 {
		t.Errorf("got %v, %v and %d cells", f, err, len(store.cells))
	}
}

// plans returns a plan of each study at its default size.
func plans(t *testing.T) (all []*Plan) {
	var digits Data
	digits.X, digits.Y = speckles("train", 900)
	digits.TestX, digits.TestY = digits.X, digits.Y
	for _, d := range List() {
		all = append(all, mustPlan(t, Settings{Name: d.Name}, map[string]*Data{"mnist": &digits}[d.Name]))
	}
	return all
}

func TestUnprovedCellsCertifyNothing(t *testing.T) {
	for _, plan := range plans(t) {
		real, store := plan.design, newStore(0)
		plan.design = func(s Settings, data *Data) design {
			d := real(s, data)
			for _, trial := range d.trials {
				trial.measure = func(context.Context, uint64, verify.Options) (outcome, error) { return outcome{}, verify.ErrNotProved }
			}
			return d
		}
		f, err := plan.Run(t.Context(), Options{Store: store})
		if !errors.Is(err, verify.ErrNotProved) || f.Reference.Certified || !strings.Contains(f.Reference.Reason, "-seed0") {
			t.Fatalf("%s: %v", plan.settings.Name, err)
		}
		for _, c := range f.Claims {
			if c.Standing != Untested && c.Name != "formula" { // which needs no cell
				t.Errorf("%s: with no cell, the claim %s %s", plan.settings.Name, c.Name, c.Standing)
			}
		}
	}
}

func TestPanicOfACellReachesTheCaller(t *testing.T) {
	defer func() {
		if p := recover(); p != "bug" {
			t.Errorf("recovered %v", p)
		}
	}()
	broken := &trial{seeds: 3, measure: func(context.Context, uint64, verify.Options) (outcome, error) { panic("bug") }}
	complete(t.Context(), design{trials: []*trial{broken}}.cells(), Options{Jobs: 2})
}

func TestCellNamesAreDistinctFileNames(t *testing.T) {
	safe := regexp.MustCompile(`^[a-z0-9-]+$`)
	for _, plan := range plans(t) {
		seen := map[string]bool{}
		for _, c := range plan.design(plan.settings, plan.data).cells() {
			if seen[c.String()] || !safe.MatchString(c.String()) {
				t.Errorf("%s has the cell %v", plan.settings.Name, c)
			}
			seen[c.String()] = true
		}
	}
}

func TestEqualGridsHaveEqualSettings(t *testing.T) {
	a := mustPlan(t, Settings{Name: "sweep", M: []int{9, 3, 3}, Features: []string{"indicator", "relu"}}, nil).Settings()
	b := mustPlan(t, Settings{Name: "sweep", M: []int{3, 9}, Features: []string{"relu", "indicator"}, Seeds: 5, D: []int{10}}, nil).Settings()
	if fmt.Sprint(a) != fmt.Sprint(b) {
		t.Errorf("%+v and %+v differ", a, b)
	}
}

func TestBadSettingsAreRefused(t *testing.T) {
	x, y := speckles("train", 30)
	own, split := &Data{X: x, Y: y}, &Data{X: x, Y: y, TestX: x, TestY: y}
	var halved mat.Dense
	halved.Scale(0.5, x)
	for _, c := range []struct {
		Settings
		data *Data
		want string
	}{
		{Settings{Name: "martian"}, nil, "choose from martin, "},
		{Settings{Name: "martin", N: 5}, nil, "martin takes no n"},
		{Settings{Name: "spectrum"}, own, "takes no data"},
		{Settings{Name: "spectrum", D: []int{3, 4}}, nil, "takes one d"},
		{Settings{Name: "deterioration", N: 5}, nil, "n must be from 20"},
		{Settings{Name: "sweep", Seeds: -1}, nil, "seeds must be from 1"},
		{Settings{Name: "sweep", M: []int{0}}, nil, "m must be from 1"},
		{Settings{Name: "sweep", D: []int{1}}, nil, "d must be from 2"},
		{Settings{Name: "sweep", Function: "tan"}, nil, "no function"},
		{Settings{Name: "sweep", Precision: verify.Float16}, nil, "float64 or float32"},
		{Settings{Name: "sweep", Features: []string{"columns"}}, nil, "columns in a sweep of your data"},
		{Settings{Name: "sweep", Features: []string{"columns"}, M: []int{65}}, own, "have 64 columns"},
		{Settings{Name: "sweep", D: []int{3}}, own, "d is about generated points"},
		{Settings{Name: "sweep", N: 30}, own, "only 29 rows"},
		{Settings{Name: "sweep"}, &Data{}, "are empty"},
		{Settings{Name: "sweep"}, &Data{X: x, Y: y[1:]}, "30 rows and 29 targets"},
		{Settings{Name: "sweep"}, &Data{X: x, Y: append(y[:29:29], math.NaN())}, "row 30"},
		{Settings{Name: "sweep"}, &Data{X: x, Y: y, TestX: column(y), TestY: y}, "1 columns"},
		{Settings{Name: "mnist"}, own, "needs data"},
		{Settings{Name: "mnist"}, split, "only 20 rows"},
		{Settings{Name: "mnist"}, &Data{X: &halved, Y: y, TestX: x, TestY: y}, "not a whole number"},
	} {
		if _, err := New(c.Settings, c.data); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%+v: got %v, want %q", c.Settings, err, c.want)
		}
	}
}

func TestSpreadSkipsWhatIsUndefined(t *testing.T) {
	if got := (sample{7, math.NaN(), 1, 2, math.Inf(1), 4}).spread(); got != (Spread{3, 1, 7, 4}) {
		t.Errorf("got %v", got)
	}
}
