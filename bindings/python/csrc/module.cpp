// module.cpp - tutti_torch._C. It is the only source file, as each that includes PyTorch's headers
// takes many seconds to compile.
#include "backend.hpp"

#include <pybind11/chrono.h>
#include <torch/csrc/utils/pybind.h>

PYBIND11_MODULE(_C, module)
{
    using namespace tutti_torch;
    using without_gil = py::call_guard<py::gil_scoped_release>;

    module.def("make_root_info", [] { return py::bytes(make_root_info()); });
    module.def(
        "join",
        [](const std::string &root_info, int rank, int size, const std::string &name,
           Timeout timeout) -> c10::intrusive_ptr<c10d::Backend> {
            return c10::make_intrusive<Backend>(root_info, rank, size, name, timeout);
        },
        without_gil());
    module.def("stop_all", Lane::stop_all, without_gil());
}
