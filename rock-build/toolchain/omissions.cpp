// Definitions that keep the linker from taking parts of LLVM that comgr never uses.

#include <clang/CodeGen/CodeGenAction.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendActions.h>
#include <clang/FrontendTool/Utils.h>
#include <llvm/Support/CommandLine.h>

// lld starts every target that LLVM was configured with.
#define OMIT_PART(target, part) extern "C" void LLVMInitialize##target##part() {}
#define OMIT(target)                                                                \
  OMIT_PART(target, TargetInfo) OMIT_PART(target, Target) OMIT_PART(target, TargetMC) \
  OMIT_PART(target, AsmPrinter) OMIT_PART(target, AsmParser) OMIT_PART(target, Disassembler)

OMIT(AArch64) OMIT(ARM) OMIT(AVR) OMIT(BPF) OMIT(Hexagon) OMIT(Lanai) OMIT(LoongArch)
OMIT(Mips) OMIT(MSP430) OMIT(NVPTX) OMIT(PowerPC) OMIT(RISCV) OMIT(Sparc) OMIT(SPIRV)
OMIT(SystemZ) OMIT(VE) OMIT(WebAssembly) OMIT(X86) OMIT(XCore)

using namespace clang;

static std::unique_ptr<FrontendAction> actionFor(frontend::ActionKind kind) {
  switch (kind) {
  case frontend::EmitAssembly: return std::make_unique<EmitAssemblyAction>();
  case frontend::EmitBC: return std::make_unique<EmitBCAction>();
  case frontend::EmitLLVM: return std::make_unique<EmitLLVMAction>();
  case frontend::EmitObj: return std::make_unique<EmitObjAction>();
  case frontend::ParseSyntaxOnly: return std::make_unique<SyntaxOnlyAction>();
  case frontend::PrintPreprocessedInput: return std::make_unique<PrintPreprocessedAction>();
  case frontend::RunPreprocessorOnly: return std::make_unique<PreprocessOnlyAction>();
  default: return nullptr;
  }
}

// clang's own also offers the static analyser, the rewriters and the API extractor.
bool clang::ExecuteCompilerInvocation(CompilerInstance* compiler) {
  DiagnosticsEngine& diagnostics = compiler->getDiagnostics();
  std::vector<const char*> options{"comgr"};
  for (const std::string& option : compiler->getFrontendOpts().LLVMArgs) options.push_back(option.c_str());
  // Given a stream for its errors, the parser returns, and does not end the process.
  std::string problem;
  llvm::raw_string_ostream errors(problem);
  const auto action = actionFor(compiler->getFrontendOpts().ProgramAction);
  if (!action) {
    problem = "this comgr only preprocesses and compiles";
  } else if (options.size() == 1 || llvm::cl::ParseCommandLineOptions(options.size(), options.data(), "", &errors)) {
    return !diagnostics.hasErrorOccurred() && compiler->ExecuteAction(*action);
  }
  diagnostics.Report(diagnostics.getCustomDiagID(DiagnosticsEngine::Error, "%0")) << problem;
  return false;
}
