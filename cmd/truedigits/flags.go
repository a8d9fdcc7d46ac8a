package main

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/pflag"
)

// The groups of flags that commands share. The help shows a command's own groups, then these.
const (
	groupInput     = "Input"
	groupRecipe    = "Generated matrices"
	groupAudit     = "Reference and routes"
	groupResult    = "Your own result, and gates"
	groupOutput    = "Output"
	groupDetection = "If a file is not read as you meant"
	groupLimits    = "Limits"
)

var sharedGroups = []string{groupInput, groupRecipe, groupAudit, groupResult, groupOutput, groupDetection, groupLimits}

// flagSet holds a command's flags, in the groups that its help shows.
type flagSet struct {
	command string
	groups  []*pflag.FlagSet
	// order names the flags as the command line has them.
	order []string
	// overridden has a warning for each value that a later one replaced.
	overridden []string
}

// group returns the group with this title, to define flags in.
func (f *flagSet) group(title string) *pflag.FlagSet {
	for _, group := range f.groups {
		if group.Name() == title {
			return group
		}
	}
	group := pflag.NewFlagSet(title, pflag.ContinueOnError)
	group.SortFlags = false
	f.groups = append(f.groups, group)
	return group
}

func (f *flagSet) inHelpOrder() []*pflag.FlagSet {
	return slices.SortedStableFunc(slices.Values(f.groups), func(a, b *pflag.FlagSet) int {
		return slices.Index(sharedGroups, a.Name()) - slices.Index(sharedGroups, b.Name())
	})
}

// merged returns one set that shares the flags of all groups.
func (f *flagSet) merged() *pflag.FlagSet {
	all := pflag.NewFlagSet(f.command, pflag.ContinueOnError)
	all.SetOutput(io.Discard)
	for _, group := range f.groups {
		group.VisitAll(all.AddFlag)
	}
	return all
}

// given reports whether the command line has the flag.
func (f *flagSet) given(name string) bool {
	return slices.ContainsFunc(f.groups, func(group *pflag.FlagSet) bool { return group.Changed(name) })
}

// count says how often the command line has the flag.
func (f *flagSet) count(name string) int {
	return len(slices.DeleteFunc(slices.Clone(f.order), func(given string) bool { return given != name }))
}

// follows reports whether the flag is given, and after any mention of the other.
func (f *flagSet) follows(name, other string) bool {
	for _, given := range slices.Backward(f.order) {
		if given == name || given == other {
			return given == name
		}
	}
	return false
}

// refuse fails if one of the named flags is given, with "--name " and then why.
func (f *flagSet) refuse(why string, names ...string) error {
	if i := slices.IndexFunc(names, f.given); i >= 0 {
		return fmt.Errorf("--%s %s", names[i], why)
	}
	return nil
}

func flagNames(flags *pflag.FlagSet) (names []string) {
	flags.VisitAll(func(flag *pflag.Flag) { names = append(names, flag.Name) })
	return names
}

// parse sets the flags and returns the other arguments. A request for help is pflag.ErrHelp.
func (f *flagSet) parse(words []string) ([]string, error) {
	all := f.merged()
	for _, word := range words {
		if word == "--" {
			break
		}
		if word == "-h" || word == "-help" || word == "--help" {
			return nil, pflag.ErrHelp
		}
		// pflag would take -output for -o with the value "utput".
		if name, _, _ := strings.Cut(word, "="); len(name) > 2 && name[0] == '-' && all.Lookup(name[1:]) != nil {
			return nil, fmt.Errorf("%s needs two dashes: -%[1]s", name)
		}
	}
	earlier := map[string]string{}
	err := all.ParseAll(words, func(flag *pflag.Flag, value string) error {
		if value == "" || strings.HasPrefix(value, "--") {
			return missingValue(flag)
		}
		if old, twice := earlier[flag.Name]; twice && old != value && !repeatable(flag) {
			f.overridden = append(f.overridden,
				fmt.Sprintf("--%s is given twice, so %s is used and %s is not", flag.Name, value, old))
		}
		earlier[flag.Name] = value
		f.order = append(f.order, flag.Name)
		if err := all.Set(flag.Name, value); err != nil {
			return fmt.Errorf("--%s %s: %w", flag.Name, value, errors.Unwrap(err))
		}
		return nil
	})
	if missing, ok := errors.AsType[*pflag.ValueRequiredError](err); ok {
		return nil, missingValue(missing.GetFlag())
	}
	if unknown, ok := errors.AsType[*pflag.NotExistError](err); ok {
		return nil, f.unknownFlag(unknown.GetSpecifiedName(), unknown.GetSpecifiedShortnames())
	}
	return all.Args(), err
}

// repeatable reports whether a flag collects all its values.
func repeatable(flag *pflag.Flag) bool {
	_, isSlice := flag.Value.(pflag.SliceValue)
	return isSlice || flag.Value.Type() == listType
}

func missingValue(flag *pflag.Flag) error {
	return fmt.Errorf("--%s needs a value: %s", flag.Name, flagHelp(flag).meaning)
}

func (f *flagSet) unknownFlag(name, shorthands string) error {
	typed := "--" + name
	if shorthands != "" {
		name, typed = shorthands, "-"+shorthands
	}
	var owners []string
	for _, cmd := range commands() {
		if flag := flagsOf(cmd).merged().Lookup(name); flag != nil && !flag.Hidden {
			owners = append(owners, cmd.name)
		}
	}
	meant := closest(name, flagNames(f.merged()))
	if len(owners) > 0 && !strings.HasPrefix(meant, name) {
		return fmt.Errorf("%s does not apply to %s; it is a flag of %s", typed, f.command, joinWords(owners, "and"))
	}
	if meant != "" {
		return fmt.Errorf("unknown flag %s; did you mean --%s?", typed, meant)
	}
	return fmt.Errorf("unknown flag %s; see '%s %s --help'", typed, program, f.command)
}
