# cmake -DFROM=file -DTO=file -P rewrite.cmake
# Rewrites the three pieces of CUDA syntax that no macro can, and keeps every line at its number.
file(READ "${FROM}" text)
set(name "[A-Za-z_][A-Za-z_0-9]*")

# kernel<T><<<grid, block>>>(a, b). The lambda lets a kernel deduce its template arguments as usual.
string(REGEX REPLACE "([A-Za-z_][A-Za-z_0-9:.]*(<[^;<>]*(<[^;<>]*>[^;<>]*)*>)?)([ \n]*)<<<([^;]*)>>>"
       "::cpu::launch([=](auto... passed) { \\1(passed...); },\\4 \\5)" text "${text}")

# extern __shared__ T values[];
string(REGEX REPLACE "\n( *)extern __shared__ (__align__\\([^ ]*\\) |alignas\\([^ ]*\\) |)([^;\n]*) (${name})\\[\\];"
       "\n\\1auto* const \\4 = static_cast<\\3*>(::cpu::dynamic_shared_memory());" text "${text}")

# __shared__ T tile[4][4];
string(REGEX REPLACE "\n( *)(alignas\\([^ ]*\\) |)__shared__ ([^;[]* (${name})(\\[[^;]*\\])?);"
       "\n\\1struct Shared_\\4 { \\2\\3; }; auto& \\4 = ::cpu::shared<Shared_\\4>().\\4;" text "${text}")

file(WRITE "${TO}" "#line 1 \"${FROM}\"\n${text}")
