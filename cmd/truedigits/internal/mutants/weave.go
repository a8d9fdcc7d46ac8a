package main

// Linking a test takes far longer than running it, so the mutants that lie in
// functions share one build. Each adds a weakened copy of its function, and a first
// line to the original that calls the copy if an environment variable says so.

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"slices"
	"strings"
)

// switchVariable holds the number of the mutant that is in force.
const switchVariable = "TRUEDIGITS_MUTANT"

// A weaving is a source file with any number of mutants that can be switched on.
type weaving struct {
	source  string
	syntax  *ast.File
	inserts []edit
	copies  string
}

func newWeaving(source string) (*weaving, error) {
	syntax, err := parser.ParseFile(token.NewFileSet(), "", source, parser.SkipObjectResolution)
	return &weaving{source: source, syntax: syntax}, err
}

func (w *weaving) offset(p token.Pos) int { return int(p - w.syntax.FileStart) }

// add weaves in a mutant, if it lies in the body of a function that can pass on its arguments.
func (w *weaving) add(number int, e edit, place string) (woven bool) {
	for _, declaration := range w.syntax.Decls {
		f, ok := declaration.(*ast.FuncDecl)
		if !ok || f.Body == nil || e.from <= w.offset(f.Body.Lbrace) || e.to > w.offset(f.Body.Rbrace) {
			continue
		}
		name := fmt.Sprintf("%sMutant%d", f.Name.Name, number)
		call, ok := forwardingCall(f, name)
		if !ok {
			return false
		}
		at := w.offset(f.Body.Lbrace) + 1
		w.inserts = append(w.inserts, edit{from: at, text: fmt.Sprintf("if mutantIs%d { %s };", number, call)})
		w.copies += fmt.Sprintf("\nvar mutantIs%d = mutantOS.Getenv(%q) == \"%[1]d\"\n", number, switchVariable)
		// The directive makes the compiler blame the list for a copy that does not compile.
		w.copies += "//line " + place + "\n" + w.source[w.offset(f.Pos()):w.offset(f.Name.Pos())] + name
		w.copies += e.within(w.offset(f.Name.End()), w.offset(f.End())) + "\n"
		return true
	}
	return false
}

// forwardingCall returns statements that end f with a call of its namesake.
func forwardingCall(f *ast.FuncDecl, namesake string) (call string, ok bool) {
	receiver, ok := namesOf(f.Recv)
	arguments, allNamed := namesOf(f.Type.Params)
	types, _ := namesOf(f.Type.TypeParams)
	if receiver != "" {
		namesake = receiver + "." + namesake
	}
	if types != "" {
		namesake += "[" + types + "]"
	}
	call = namesake + "(" + arguments + ")"
	if f.Type.Results == nil {
		return call + "; return", ok && allNamed
	}
	return "return " + call, ok && allNamed
}

// namesOf lists parameters as arguments, and reports whether all have names.
func namesOf(parameters *ast.FieldList) (list string, allNamed bool) {
	if parameters == nil {
		return "", true
	}
	var names []string
	for _, field := range parameters.List {
		if field.Names == nil {
			return "", false
		}
		for _, name := range field.Names {
			names = append(names, name.Name)
		}
		if _, variadic := field.Type.(*ast.Ellipsis); variadic {
			names[len(names)-1] += "..."
		}
	}
	return strings.Join(names, ", "), !slices.Contains(names, "_")
}

// String returns the file. Its own lines keep their numbers.
func (w *weaving) String() string {
	if w.inserts == nil {
		return w.source
	}
	importOS := edit{from: w.offset(w.syntax.Name.End()), text: `; import mutantOS "os"`}
	inserts := append(slices.Clone(w.inserts), importOS)
	slices.SortFunc(inserts, func(a, b edit) int { return cmp.Compare(b.from, a.from) })
	text := w.source
	for _, insert := range inserts {
		text = text[:insert.from] + insert.text + text[insert.from:]
	}
	return text + w.copies
}
