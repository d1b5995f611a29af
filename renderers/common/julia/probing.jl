# What the probes of Julia's libraries share: the files of renderers/probe.h. The build puts this
# text in the place of a probe's `include` of it.
#
# The shell starts the probe, and reads only as far as `exec`, which Julia takes for a comment. Each
# model runs a few times, so interpreting it is several times quicker than compiling it.
#=
exec "$1" --startup-file=no --compile=min --optimize=0 -- "$0" "$@"
=#

import Random

is_installed(package) = Base.identify_package(package) !== nothing

function report_absent(wanted)
    write(
        "absent",
        "wanted $wanted, which `$(ARGS[1])` does not have; add it with Pkg, " *
        "or set JULIA_PROJECT to a project that has it",
    )
    exit()
end

const LARGE_FILES = ("description" => 80_000, "point-0.json" => 6_000) # bytes
const ELEMENTS = Dict("Bool" => Bool, "Int" => Int, "Float64" => Float64)

reverse_axes(array) = permutedims(array, ndims(array):-1:1)
row_by_row(value) = value isa Number ? [value] : vec(reverse_axes(value))
is_real(value) = eltype(value) <: AbstractFloat

# The data, and then each point, from what julia_describe wrote.
function read_description(path)
    count, lines... = readlines(path)
    groups = [Dict{Symbol,Any}() for _ in 0:parse(Int, count)]
    for line in lines
        group, name, element, rank, words... = split(line)
        shape = [parse(Int, word) for word in words[1:parse(Int, rank)]]
        entries = ELEMENTS[element][parse(Float64, word) for word in words[(length(shape) + 1):end]]
        groups[parse(Int, group) + 1][Symbol(name)] =
            isempty(shape) ? only(entries) : reverse_axes(reshape(entries, reverse(shape)...))
    end
    return groups
end

write_lines(path, lines) = write(path, join(string(line, '\n') for line in lines))

function write_entries(path, latents)
    lines = [join([name; Float64[entry for entry in entries]], ' ') for (name, entries) in latents]
    return write_lines(path, lines)
end

# A vague prior can draw a value that a later distribution throws at.
function draw_with_some_seed(model, seed = 1)
    Random.seed!(seed)
    try
        return draw(model)
    catch error
        error isa Union{DomainError,InexactError} && seed < 10 || rethrow()
        return draw_with_some_seed(model, seed + 1)
    end
end

# A probe defines these four. The last two give each latent's name and its entries, row by row.
#
#     instantiate(output, data) -> model        score(model, point) -> names, log joint
#     gradient(model, point)                    draw(model)
function answer(job, output)
    data, points... = read_description(joinpath(job, "description"))
    model = instantiate(output, data)
    scores = [score(model, point) for point in points]
    write_lines(joinpath(job, "sites"), unique(name for (names, _) in scores for name in names))
    write_lines(joinpath(job, "densities"), [density for (_, density) in scores])
    if any(is_real, values(first(points)))
        write_entries(joinpath(job, "gradient"), gradient(model, first(points)))
    end
    write_entries(joinpath(job, "draw"), draw_with_some_seed(model))
end

# A network's layers are too much arithmetic to interpret, and so is the gradient of a long scan.
# Jobs with that many numbers go to a second Julia, which compiles; this gives the others.
function hand_over_large(jobs)
    is_interpreting = Base.JLOptions().compile_enabled == 3
    is_large(job) = any(filesize(joinpath(job, name)) > most for (name, most) in LARGE_FILES)
    large = is_interpreting ? filter(is_large, jobs) : []
    isempty(large) ||
        run(`$(ARGS[1]) --startup-file=no --optimize=0 -- $PROGRAM_FILE $(ARGS[1:2]) $large`)
    return setdiff(jobs, large)
end

function serve()
    for job in hand_over_large(ARGS[3:end])
        try
            output = Module(:Output)
            Base.include(output, abspath(job, "model.jl"))
            invokelatest(answer, job, output)
        catch error
            write(joinpath(job, "log"), sprint(showerror, error))
            Base.show_backtrace(stderr, catch_backtrace())
        end
    end
end
