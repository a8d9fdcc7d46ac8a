package matfile

// What to say about data that cannot be read as they are. The code in each remedy comes after its last
// "with: " or "run: ", and the tests run it. FILE stands for the file's name, and x or A for the array.
const (
	fromExcel = `convert it with: python -c "import pandas; ` +
		`pandas.read_excel('FILE', header=None).to_csv('data.csv', header=False, index=False)"`
	fromFeather = `Feather is not supported; convert it with: python -c "import pandas; ` +
		`pandas.read_feather('FILE').to_parquet('data.parquet')"`
	fromHDF5 = `HDF5 is not supported; convert its array NAME with: python -c "import h5py, numpy; ` +
		`numpy.save('data.npy', h5py.File('FILE')['NAME'])"`
	fromJSONRecords = `it holds JSON records, which are not read as a table; ` +
		`convert them with: python -c "import json, pandas; ` +
		`pandas.DataFrame(json.load(open('FILE'))).to_csv('data.csv', index=False)"`
	fromJSONSplit = `it holds a data frame in JSON, which is not read as a table; ` +
		`convert it with: python -c "import json, pandas; ` +
		`pandas.DataFrame(**json.load(open('FILE'))).to_csv('data.csv', index=False)"`
	fromJSONTable = `it holds a data frame in JSON, which is not read as a table; ` +
		`convert it with: python -c "import pandas; ` +
		`pandas.read_json('FILE', orient='table', precise_float=True).to_csv('data.csv')"`
	fromJSONLines = `it holds a JSON record on each line, which is not read as a table; ` +
		`convert it with: python -c "import json, pandas; ` +
		`pandas.DataFrame(map(json.loads, open('FILE'))).to_csv('data.csv', index=False)"`

	fromPickle  = "a Python pickle is not supported; save the array with: numpy.save('data.npy', x)"
	fromPyTorch = "a PyTorch file is not supported; save the tensor with: " +
		"safetensors.torch.save_file({'x': x.detach().contiguous()}, 'data.safetensors')"
	fromOtherTensor = "save the tensor with: safetensors.torch.save_file({'x': x.float()}, 'data.safetensors')"
	fromRecordArray = "a structured array is not supported; convert it with: " +
		"numpy.save('data.npy', numpy.column_stack([x[name] for name in x.dtype.names]))"
	fromOtherType    = "convert it with: numpy.save('data.npy', x.astype(float))"
	fromSparseObject = "it holds one Python object, not numbers; if that is a sparse matrix, save it with: " +
		"numpy.save('data.npy', x.toarray())"
	fromManyAxes     = "make it one row for each sample with: numpy.save('data.npy', x.reshape(len(x), -1))"
	fromSparseLayout = "convert it with: scipy.sparse.save_npz('data.npz', x.tocsr())"
	fromLongDoubles  = "on the machine that wrote them run: numpy.savetxt('data.txt', x, fmt='%s')"
	fromPrintout     = "write all of it to a file: as CSV, or in Python with: numpy.save('data.npy', x)"

	// write.csv alone keeps only 15 digits.
	fromR = "R's own data files are not supported; for a matrix or data frame x, in R run: " +
		"write.csv(format(as.data.frame(x), digits = 17), 'data.csv')"

	fromMAT73 = "a MATLAB 7.3 file is HDF5, which is not supported; in MATLAB run: " +
		"s = load('FILE'); save('-v7', 'data.mat', '-struct', 's')"
	fromMATCells = "make it numeric (cell2mat, table2array or double), and in MATLAB run: save('-v7', 'data.mat', " +
		"'A')"
	fromMATManyAxes = "in MATLAB run: B = reshape(A, size(A, 1), []); save('-v7', 'data.mat', 'B')"
	fromMATDisplay  = "this is MATLAB's scaled display, which has lost digits; " +
		"in MATLAB run: save('-v7', 'data.mat', 'A')"
	fromOctave = "Octave's own format is supported only as text with one dense real matrix; in Octave run: " +
		"save('-v7', 'data.mat', 'A')"
)
