package main

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

const smallSweep = "study sweep --n 12 --m 8:16:4 --seeds 2 --test-rows 20 --format csv"

// wantStudy runs a study that must succeed and say so much on standard error, and returns its output.
func wantStudy(t *testing.T, line, message string) string {
	t.Helper()
	got := runLine(line)
	if got.status != exitDone || !strings.Contains(got.stderr, message) {
		t.Fatalf("%s\n got %+v\nwant %q", line, got, message)
	}
	return got.stdout
}

func TestStudyAloneListsThem(t *testing.T) {
	list := wantStudy(t, "study", "")
	for _, name := range []string{"martin", "deterioration", "mnist", "spectrum", "sweep"} {
		if !strings.Contains(list, "\n  "+name+" ") {
			t.Errorf("%s is not in\n%s", name, list)
		}
	}
}

func TestStudyShardsGatherAndMend(t *testing.T) {
	inFolderWith(t, nil)
	plain := wantStudy(t, smallSweep, "")
	if !strings.HasPrefix(plain, "n,features,d,m,m_over_n,seeds,condition,") || !strings.Contains(plain, "\n12,relu,10,12,1,2,") {
		t.Errorf("the CSV is\n%s", plain)
	}
	for shard := range 2 {
		if out := wantStudy(t, fmt.Sprintf("%s --dir runs --shard %d/2", smallSweep, shard), "0 of 3 cells were in runs, 3 computed"); out != "" {
			t.Errorf("a shard printed %s", out)
		}
	}
	gathered := wantStudy(t, smallSweep+" --dir runs -o runs/sweep.html", "6 of 6 cells were in runs, 0 computed")
	if err := os.Truncate("runs/cells/relu-d10-m12-seed1.json", 100); err != nil {
		t.Fatal(err)
	}
	if mended := wantStudy(t, smallSweep+" --dir runs", "1 computed (1 in place of damaged ones)"); gathered != plain || mended != plain {
		t.Errorf("plain:\n%s\ngathered:\n%s\nmended:\n%s", plain, gathered, mended)
	}
	wantRefusal(t, smallSweep+" --dir runs --seeds 3", "seeds is 2 there and 3 here")
}

func TestKilledStudyResumes(t *testing.T) {
	inFolderWith(t, nil)
	const line = smallSweep + " --seeds 15"
	run := exec.Command(program, strings.Fields(line+" --dir runs")...)
	if err := run.Start(); err != nil {
		t.Fatal(err)
	}
	var cells []string
	for deadline := time.Now().Add(time.Minute); len(cells) < 3 && time.Now().Before(deadline); time.Sleep(time.Millisecond) {
		cells, _ = filepath.Glob("runs/cells/*.json")
	}
	run.Process.Kill()
	run.Wait()
	cells, _ = filepath.Glob("runs/cells/*.json")
	resumed := wantStudy(t, line+" --dir runs", fmt.Sprintf("%d of 45 cells were in runs", max(len(cells), 3)))
	if plain := wantStudy(t, line, ""); resumed != plain {
		t.Errorf("resumed:\n%s\nplain:\n%s", resumed, plain)
	}
}

// testdata/study-v1 is the promise that later versions open today's folders: never edit it.
func TestStoredStudyOpens(t *testing.T) {
	folder := t.TempDir()
	if err := os.CopyFS(folder, os.DirFS("testdata/study-v1")); err != nil {
		t.Fatal(err)
	}
	t.Chdir(folder)
	const line = "study sweep --n 12 --m 12 --seeds 2 --test-rows 20 --format csv"
	// The routes' digits follow the proved columns, and depend on the platform.
	proved := func(csv string) string {
		return strings.Join(strings.Split(strings.Split(csv, "\n")[1], ",")[:12], ",")
	}
	if stored, fresh := wantStudy(t, line+" --dir .", "2 of 2 cells"), wantStudy(t, line, ""); proved(stored) != proved(fresh) {
		t.Errorf("stored:\n%s\nfresh:\n%s", stored, fresh)
	}
}

// idxFile holds random bytes below a limit.
func idxFile(limit int, shape ...uint32) string {
	file, count := bytes.NewBuffer([]byte{0, 0, 8, byte(len(shape))}), 1
	for _, length := range shape {
		binary.Write(file, binary.BigEndian, length)
		count *= int(length)
	}
	random := rand.New(rand.NewPCG(uint64(count), 1))
	for range count {
		file.WriteByte(byte(random.IntN(limit)))
	}
	return file.String()
}

func TestStudyReadsIDX(t *testing.T) {
	inFolderWith(t, map[string]string{
		"train-images-idx3-ubyte": idxFile(256, 90, 4, 4), "train-labels-idx1-ubyte": idxFile(3, 90),
		"t10k-images.idx3-ubyte": idxFile(256, 30, 4, 4), "t10k-labels.idx1-ubyte": idxFile(3, 30),
	})
	if out := wantStudy(t, "study mnist --data . --n 20 --seeds 1", ""); !strings.Contains(out, "90 training and 30 test images") || !strings.Contains(out, "Fig. 1c") {
		t.Error(out)
	}
	wantRefusal(t, "study mnist --data .", "n is 500, but the data have only")
	os.WriteFile("train-labels-idx1-ubyte", []byte(idxFile(3, 89)), 0o666)
	wantRefusal(t, "study mnist --data .", "90 rows and 89 targets")
	os.Remove("t10k-labels.idx1-ubyte")
	wantRefusal(t, "study mnist --data .", "there is no t10k-labels-idx1-ubyte in .")
}

func TestSweepOfAFileNoticesItsChange(t *testing.T) {
	text := "y,a,b\n"
	for i := range 24 {
		text += fmt.Sprintf("%d,%d,%d\n", i%5, i, i*i%11)
	}
	inFolderWith(t, map[string]string{"data.csv": text, "other.csv": text + "1,2,3\n"})
	const line = "study sweep --target y --m 4,12 --seeds 1 --dir runs --data "
	if out := wantStudy(t, line+"data.csv", ""); !strings.Contains(out, "n = 12") || !strings.Contains(out, "data.csv, 24×2") {
		t.Error(out)
	}
	wantRefusal(t, line+"other.csv", "data_sha256 is")
	wantRefusal(t, line+"data.csv -o data.csv", "same file as the input")
}

func TestStudyRefusals(t *testing.T) {
	inFolderWith(t, map[string]string{"file": "1"})
	for line, message := range map[string]string{
		"study martn":                           "martin",
		"study --quick":                         "needs a NAME",
		"study martin --n 5":                    "takes no n",
		"study martin --data file":              "makes its own data",
		"study mnist":                           "needs --data DIR",
		"study sweep --m 50:30":                 "must run upwards",
		"study sweep --m 30:50:0":               "FROM:TO:STEP",
		"study sweep --m 1:2:3:4":               "FROM:TO:STEP",
		"study sweep --shard 0/2":               "needs --dir",
		"study sweep --shard 2/2 --dir runs":    "I from 0 to N−1",
		"study sweep --shard 0/2 --dir r -o x":  "writes no report",
		"study sweep --target y":                "--data FILE",
		"study sweep --exact-input":             "float64 values",
		"study sweep --dir file":                "cannot use file",
		"study sweep --dir runs --d 1":          "d must be from 2",
		"study sweep --dir runs -o report.docx": "cannot tell the format",
	} {
		wantRefusal(t, line, message)
	}
	if files := filesHere(t); len(files) != 1 {
		t.Errorf("the refusals left %v", files)
	}
}
