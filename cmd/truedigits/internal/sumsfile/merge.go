package sumsfile

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/truedigits/truedigits/verify"
)

// Merger adds up parts, in any order. The zero value has none.
type Merger struct {
	sums    verify.Sums
	sources map[string]Source
	// from names the part that brought each source, by its digest.
	from map[string]string
	// jobs names the part that brought each shard of each job. A key has no Index.
	jobs map[Shard]map[int]string
}

// Add takes in a part, which errors call name. After an error the merger is of no use.
func (m *Merger) Add(name string, part *File) error {
	if m.sources == nil {
		m.sources, m.from, m.jobs = map[string]Source{}, map[string]string{}, map[Shard]map[int]string{}
	}
	if s := part.Shard; s != nil {
		job := Shard{Count: s.Count, Job: s.Job}
		if m.jobs[job] == nil {
			m.jobs[job] = map[int]string{}
		}
		if other, repeated := m.jobs[job][s.Index]; repeated {
			return fmt.Errorf("%s and %s are both shard %d/%d; give each shard once", other, name, s.Index, s.Count)
		}
		m.jobs[job][s.Index] = name
	}
	for _, source := range part.Sources {
		if other, repeated := m.from[source.SHA256]; repeated {
			return fmt.Errorf("%s and %s both have the rows of %s, which would count twice; give them once",
				other, name, source.Name)
		}
		m.sources[source.SHA256], m.from[source.SHA256] = source, name
	}
	if err := m.sums.Add(&part.Sums); err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return nil
}

// Whole returns the sum of the parts, unless some shard is missing.
func (m *Merger) Whole() (*File, error) {
	byJob := func(a, b Shard) int { return strings.Compare(a.Job, b.Job) }
	for _, job := range slices.SortedFunc(maps.Keys(m.jobs), byJob) {
		if len(m.jobs[job]) < job.Count {
			return nil, m.missing(job)
		}
	}
	whole := &File{Sums: m.sums, Sources: []Source{}}
	for _, digest := range slices.Sorted(maps.Keys(m.sources)) {
		whole.Sources = append(whole.Sources, m.sources[digest])
	}
	return whole, nil
}

// missing names the first shard that a job lacks.
func (m *Merger) missing(job Shard) error {
	given, first := m.jobs[job], 0
	for given[first] != "" {
		first++
	}
	what := fmt.Sprintf("shard %d/%d is missing", first, job.Count)
	if more := job.Count - len(given) - 1; more > 0 {
		what += fmt.Sprintf(", with %d more,", more)
	}
	advice := "run what is missing, and give all the shards together"
	if len(m.jobs) > 1 {
		advice = "some of the other shards are of other files or flags"
	}
	return fmt.Errorf("%s beside %s; %s", what, given[slices.Min(slices.Collect(maps.Keys(given)))], advice)
}

// Digest identifies the rows of whole sums. It is the SHA-256 of their one source, or
// else that of the sources' digests, sorted and each on a line.
func (f *File) Digest() string {
	if len(f.Sources) == 1 {
		return f.Sources[0].SHA256
	}
	hash := sha256.New()
	for _, source := range f.Sources {
		fmt.Fprintln(hash, source.SHA256)
	}
	return fmt.Sprintf("%x", hash.Sum(nil))
}
