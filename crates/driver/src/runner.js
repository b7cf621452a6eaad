// Runs a WASI program as a native one would run: with this process's arguments, environment, streams and files.
const { readFileSync } = require("node:fs");
const { WASI } = require("node:wasi");

const args = process.argv.slice(1);
// WASI has no current folder, so the runtime takes it from PWD.
const env = { ...process.env, PWD: process.cwd() };
// Node can crash if the process ends inside a WASI call, so the status is returned.
const wasi = new WASI({ version: "preview1", args, env, preopens: { "/": "/" }, returnOnExit: true });
const compiled = new WebAssembly.Module(readFileSync(args[0]));
const program = new WebAssembly.Instance(compiled, { wasi_snapshot_preview1: wasi.wasiImport });

function _start() {
    try {
        program.exports._start();
    } catch (error) {
        // Only the engine sees its stack overflow. The program then flushes its output and panics.
        if (!(error instanceof RangeError)) throw error;
        program.exports.dino_stack_overflow();
    }
}

process.exitCode = wasi.start({ exports: { memory: program.exports.memory, _start } });
