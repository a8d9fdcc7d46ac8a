package main

// Finding the arrays of a result that was computed elsewhere.

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/truedigits/truedigits/cmd/truedigits/internal/matfile"
	"github.com/truedigits/truedigits/verify"
)

// namesOf lists the names that an array goes by. Case does not count.
func namesOf(array verify.ArrayInfo) []string { return append([]string{array.Name}, array.Aliases...) }

// resultFlags are --result and --result-precision.
type resultFlags struct {
	// wanted are the audit's arrays. The first is what a single file without a name holds.
	wanted    []verify.ArrayInfo
	specs     []string
	precision verify.Precision
}

func (r *resultFlags) define(f *flagSet, wanted []verify.ArrayInfo) {
	r.wanted = wanted
	flags := f.group(groupResult)
	flags.StringArrayVar(&r.specs, "result", nil, "audit a result computed elsewhere: an .npz or .mat `FILE` with "+
		joinWords(r.wantedNames(), "and")+"; or, once for each array, NAME=FILE of any kind, or NAME=FILE:ARRAY. "+
		"Give several results to judge them side by side")
	flags.Var(valueOf(&r.precision, oneOf(verify.Float64, verify.Float32, verify.Float16, verify.BFloat16)), "result-precision",
		"the `TYPE` that the result was computed in: float64, float32, float16 or bfloat16 "+
			"(default: the coarsest of its arrays, and for text its printed digits)")
}

func (r *resultFlags) wantedNames() (names []string) {
	for _, array := range r.wanted {
		names = append(names, array.Name)
	}
	return names
}

// role returns the usual name of the array that name stands for, or "".
func (r *resultFlags) role(name string) string {
	for _, array := range r.wanted {
		if slices.ContainsFunc(namesOf(array), func(n string) bool { return strings.EqualFold(n, name) }) {
			return array.Name
		}
	}
	return ""
}

// resultSource is one --result: [name=]path[:member].
type resultSource struct{ name, path, member string }

// sources splits each --result. A text that names an existing file is never split.
func (r *resultFlags) sources() ([]resultSource, error) {
	var sources []resultSource
	for _, spec := range r.specs {
		source := resultSource{path: spec}
		if name, path, named := strings.Cut(spec, "="); named && !exists(spec) && !strings.ContainsAny(name, `/\.`) {
			if r.role(name) == "" {
				return nil, fmt.Errorf("--result %s: %w", spec, unknownChoice("array", name, r.wantedNames()))
			}
			if path == "" {
				return nil, fmt.Errorf("--result %s: a file must follow the = sign", spec)
			}
			source.name = name
			source.path, source.member = splitMember(path)
		}
		sources = append(sources, source)
	}
	return sources, nil
}

// paths checks the flags and returns the files that they name.
func (r *resultFlags) paths(c *call) (paths []string, err error) {
	if r.specs == nil {
		return nil, c.flags.refuse("needs --result", "result-precision", "strict")
	}
	sources, err := r.sources()
	for _, source := range sources {
		paths = append(paths, source.path)
	}
	return paths, err
}

// ownResult is what --result gave.
type ownResult struct {
	// arrays are keyed by their usual names. Each keeps the Name that it was found under.
	arrays    map[string]matfile.Array
	precision verify.Precision
	origin    verify.Origin
}

// resultReader gathers the arrays of the --result files.
type resultReader struct {
	*audit
	call *call
	// done has the results that are complete.
	done []*ownResult
	gathering
}

// gathering is the result that is being read.
type gathering struct {
	arrays map[string]matfile.Array
	// files names where they are from.
	files []string
	// unused describes the arrays that have no role.
	unused []string
	// unfamiliar says that not all of those are attributes of a scikit-learn model.
	unfamiliar bool
}

// ownResults reads --result, and arranges each result as package verify takes it.
func ownResults[R any](ctx context.Context, c *call, a *audit, arrange func(*ownResult) (*R, error)) ([]*R, error) {
	sources, err := a.results.sources()
	if err != nil || sources == nil {
		return nil, err
	}
	r := resultReader{audit: a, call: c, gathering: gathering{arrays: map[string]matfile.Array{}}}
	for _, source := range sources {
		if err := r.readSource(ctx, source); err != nil {
			return nil, err
		}
	}
	if err := r.complete(); err != nil {
		return nil, err
	}
	var results []*R
	for _, own := range r.done {
		result, err := arrange(own)
		if err != nil {
			return nil, err
		}
		results = append(results, result)
	}
	return results, nil
}

// complete ends the result that is being read.
func (r *resultReader) complete() error {
	if err := r.checkMissing(); err != nil {
		return err
	}
	origin := verify.Origin{Source: strings.Join(slices.Compact(r.files), ", "), Unused: r.unused}
	r.done = append(r.done, &ownResult{r.arrays, r.settlePrecision(), origin})
	r.gathering = gathering{arrays: map[string]matfile.Array{}}
	return nil
}

// startFile takes note of a file that has arrays in the given roles. If the result has
// its main array already, or just these, or one of several, the file starts the next result.
func (r *resultReader) startFile(path string, roles ...string) error {
	isNew := func(role string) bool { return r.arrays[role].Name == "" }
	hasMain := slices.Contains(roles, r.results.wanted[0].Name) && !isNew(r.results.wanted[0].Name)
	repeatsAll := len(roles) > 0 && len(roles) == len(r.arrays) && !slices.ContainsFunc(roles, isNew)
	repeatsSome := len(roles) > 1 && slices.ContainsFunc(roles, func(role string) bool { return !isNew(role) })
	if hasMain || repeatsAll || repeatsSome {
		if err := r.complete(); err != nil {
			return err
		}
	}
	r.files = append(r.files, inputName(path))
	return nil
}

func (r *resultReader) readSource(ctx context.Context, source resultSource) error {
	if source.name != "" {
		return r.readArray(ctx, source)
	}
	announceReading(r.call, source.path)
	arrays, err := readArrays(ctx, r.call, source.path, r.options())
	if err == nil {
		return r.takeArchive(source.path, arrays)
	}
	if !errors.Is(err, matfile.ErrNotArchive) {
		return err
	}
	if !canReadAgain(source.path) {
		return fmt.Errorf("%s is not an .npz or .mat file; say which array it holds, as --result %s=%s",
			inputName(source.path), r.results.wanted[0].Name, source.path)
	}
	return r.readArray(ctx, source)
}

// options are those with which a result is read.
func (r *resultReader) options() matfile.Options {
	return matfile.Options{Limits: r.reading.Limits, KeepLong: true, AllowComplex: r.reading.AllowComplex}
}

func canReadAgain(path string) bool {
	file, err := os.Stat(path)
	return path != "-" && err == nil && file.Mode().IsRegular()
}

// readArray reads a file that holds one array. Without a name, it goes by the file's.
func (r *resultReader) readArray(ctx context.Context, source resultSource) error {
	options := r.options()
	options.Var, options.AllowNonFinite, options.NamedRows = source.member, true, true
	table, err := readTable(ctx, r.call, source.path, options)
	if err != nil {
		return errors.New(strings.Replace(err.Error(), "--var NAME", "--result "+source.name+"="+source.path+":ARRAY", 1))
	}
	name := source.name
	if name == "" {
		if name, _, _ = strings.Cut(filepath.Base(source.path), "."); r.results.role(name) == "" {
			name = r.results.wanted[0].Name
		}
	}
	if err := r.startFile(source.path, r.results.role(name)); err != nil {
		return err
	}
	array := table.Array(name)
	for _, warning := range table.Warnings {
		r.warn("%s: %s", inputName(source.path), warning)
	}
	r.echo("result %s from %s", describeArray(array), inputName(source.path))
	return r.take(r.results.role(name), array)
}

// takeArchive takes, for each role, the array with the likeliest name.
func (r *resultReader) takeArchive(path string, arrays []matfile.Array) error {
	var roles, taken []string
	for _, wanted := range r.results.wanted {
		if findArray(arrays, namesOf(wanted)) >= 0 {
			roles = append(roles, wanted.Name)
		}
	}
	if err := r.startFile(path, roles...); err != nil {
		return err
	}
	for _, wanted := range r.results.wanted {
		i := findArray(arrays, namesOf(wanted))
		if i < 0 {
			continue
		}
		if err := arrays[i].Unusable; err != nil { // a gate would pass without it
			return fmt.Errorf("%s: %w", inputName(path), err)
		}
		if err := r.take(wanted.Name, arrays[i]); err != nil {
			return err
		}
		taken = append(taken, describeArray(arrays[i]))
		arrays = slices.Delete(arrays, i, i+1)
	}
	if taken != nil {
		r.echo("result %s from %s", strings.Join(taken, ", "), inputName(path))
	}
	for _, array := range arrays {
		if array.Unusable != nil {
			continue
		}
		r.unused = append(r.unused, describeArray(array))
		r.unfamiliar = r.unfamiliar || !strings.HasSuffix(array.Name, "_")
	}
	return nil
}

// findArray returns the index of the array with the first of the names, or −1. The right case wins.
func findArray(arrays []matfile.Array, names []string) int {
	for _, matches := range []func(a, b string) bool{func(a, b string) bool { return a == b }, strings.EqualFold} {
		for _, name := range names {
			if i := slices.IndexFunc(arrays, func(a matfile.Array) bool { return matches(a.Name, name) }); i >= 0 {
				return i
			}
		}
	}
	return -1
}

func (r *resultReader) take(role string, array matfile.Array) error {
	if _, twice := r.arrays[role]; twice {
		return fmt.Errorf("--result gives %s twice; say which array each file holds, as --result NAME=FILE with %s",
			role, joinWords(r.results.wantedNames(), "or"))
	}
	if len(array.Data) == 0 {
		return fmt.Errorf("--result: the array %s is empty; check the step that wrote it", array.Name)
	}
	array, err := r.call.batch.partOf(role, array)
	r.arrays[role] = array
	return err
}

// checkMissing refuses a result without a required array, and warns where an
// optional one may be there under another name.
func (r *resultReader) checkMissing() error {
	const most = 8
	found := strings.Join(r.unused[:min(len(r.unused), most)], ", ")
	if len(r.unused) > most {
		found += fmt.Sprintf(" and %d more", len(r.unused)-most)
	}
	var missing []string
	for _, wanted := range r.results.wanted {
		if _, ok := r.arrays[wanted.Name]; ok {
			continue
		}
		missing = append(missing, wanted.Name)
		switch {
		case wanted.Required && found != "":
			return fmt.Errorf("--result has no array %s, but has %s; save it as %[1]s, or name it with --result %[1]s=FILE:ARRAY", wanted.Name, found)
		case wanted.Required:
			return fmt.Errorf("--result has no array %s; save it too, or add --result %[1]s=FILE", wanted.Name)
		}
	}
	if missing != nil && r.unfamiliar {
		r.warn("--result has no %s, and %s went unused; to use one, add --result %s=FILE:ARRAY", joinWords(missing, "or"), found, missing[0])
	}
	return nil
}
