package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/pflag"
)

// commands lists the commands in the order of the help.
func commands() []command {
	return []command{
		svdCommand(),
		eigCommand(),
		pcaCommand(),
		kpcaCommand(),
		lstsqCommand(),
		flowCommand(),
		svmCommand(),
		productCommand(),
		solveCommand(),
		gpCommand(),
		kernelFlowCommand(),
		studyCommand(),
		sumsCommand(),
		genCommand(),
		reportCommand(),
		checkCommand(),
		helpCommand(),
	}
}

// command is one thing that the program does.
type command struct {
	name string
	// usage follows the name, as "FILE [flags]".
	usage string
	// summary is one phrase for the list of commands, and about a paragraph for the command's help.
	// An audit has its summary, routes and arrays from [verify.Audits].
	summary, about string
	// lists are shown after about: kernels, kinds of matrix, studies.
	lists    []helpList
	examples []example
	// define defines the flags, and returns what to do once they are parsed.
	define func(*flagSet) action
}

// action is the work of a command.
type action func(context.Context, *call) error

// dispatch runs the command that the command line names.
func dispatch(ctx context.Context, c *call) error {
	if len(c.words) == 0 {
		fmt.Fprint(c.stderr, programHelp()+"\n")
		return errors.New("name a command")
	}
	name := commandName(c.words)
	if name == "version" {
		return c.print(ctx, fmt.Sprintf("%s %s %s\n", program, printable(programVersion()), platform()))
	}
	var err error
	if c.command, err = findCommand(name); err != nil {
		return err
	}
	c.flags = &flagSet{command: name}
	act := c.command.define(c.flags)
	c.arguments, err = c.flags.parse(c.words[1:])
	if errors.Is(err, pflag.ErrHelp) {
		return c.print(ctx, commandHelp(c.command))
	}
	if err != nil {
		return err
	}
	if !c.collects() {
		go watchMemory(ctx, c, c.flags.memoryLimit())
	}
	err = act(ctx, c)
	if errors.Is(err, errBatch) {
		return c.batch.run(ctx, c)
	}
	return err
}

// commandName is the command that a line stands for.
func commandName(words []string) string {
	isKernel := func(word string) bool { return word == "--kernel" || strings.HasPrefix(word, "--kernel=") }
	switch name := words[0]; {
	case name == "-h" || name == "-help" || name == "--help":
		return "help"
	case name == "-V" || name == "-version" || name == "--version":
		return "version"
	case name == "flow" && slices.ContainsFunc(words, isKernel):
		return kernelFlowName
	default:
		return name
	}
}

func findCommand(name string) (command, error) {
	var names []string
	for _, cmd := range commands() {
		if cmd.name == name {
			return cmd, nil
		}
		names = append(names, cmd.name)
	}
	if strings.HasPrefix(name, "-") {
		return command{}, fmt.Errorf("the command comes before %s, as in '%s svd FILE [flags]'; see '%[2]s help'", name, program)
	}
	if file, err := os.Stat(name); err == nil && !file.IsDir() {
		return command{}, fmt.Errorf("name a command before the file, as in '%s svd %s'", program, name)
	}
	return command{}, unknownChoice("command", name, names)
}

// flagsOf returns the flags that cmd defines.
func flagsOf(cmd command) *flagSet {
	flags := &flagSet{command: cmd.name}
	cmd.define(flags)
	return flags
}
