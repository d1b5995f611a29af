# The helpers that Turing and Gen outputs share. Each output gets only those that it uses.
#
# renderers/common/prelude.h says what form this file must keep. An output has imported
# Distributions and SpecialFunctions. Numbers may be ForwardDiff's or ReverseDiff's, and one array
# may hold several types of them.


# Nested lists, as JSON gives them, become one array with its axes in the same order.
function qvr_array(name, value)
    value isa AbstractVector && any(row -> row isa AbstractArray, value) || return value
    rows = map(row -> qvr_array(name, row), value)
    all(row -> row isa AbstractArray && size(row) == size(first(rows)), rows) ||
        throw(ArgumentError("$name must be a rectangular array"))
    return stack(rows; dims = 1)
end


# The size of an axis: as given, or from the first input that is given in full.
function qvr_size(name, given, sources...)
    for (source, input, rank, dimension) in sources
        array = qvr_array(source, input)
        array isa AbstractArray && isempty(array) &&
            throw(ArgumentError("$source must not be empty: $name must be at least 1"))
        if given === nothing && array isa AbstractArray{<:Any,rank}
            given = size(array, dimension)
        end
    end
    given === nothing && throw(ArgumentError("no input shows the size of $name: pass it"))
    given isa Integer && given > 0 || throw(ArgumentError("$name must be a positive integer"))
    return Int(given)
end


# The size of an axis: as given, or one more than the largest index into it.
function qvr_groups(name, given, maps...)
    largest(map) = maximum(qvr_array("an index into $name", map))
    return qvr_size(name, given === nothing ? floor(Int, maximum(largest, maps)) + 1 : given)
end


# An input as an array of one type, or as a scalar, once its shape and bounds are checked.
function qvr_input(
    name, value, T, shape...; check = nothing, shareable = false, optional = false, bounds...
)
    fail(wanted) = throw(ArgumentError("$name must $wanted"))
    if value === missing || value === nothing
        return optional ? missing : fail("be given")
    end
    array = qvr_array(name, value)
    array = array isa AbstractArray ? array : fill(array)
    if shareable && size(array) == shape[2:end]
        array = [entry for _ in 1:shape[1], entry in array]
    end
    size(array) == shape || fail("have the size $shape, but has $(size(array))")
    function require(holds, wanted)
        place = findfirst(!holds, array)
        place === nothing || fail("$wanted, but holds $(repr(array[place]))")
    end
    require(x -> x isa Real, "be numeric")
    T === Int && require(x -> isinteger(x) && abs(x) <= typemax(Int), "be whole")
    T === Bool && require(x -> x == 0 || x == 1, "be true, false, 0 or 1")
    for (kind, bound) in bounds
        compare = (at_least = (>=), above = (>), at_most = (<=), below = (<))[kind]
        require(x -> compare(x, bound), "be $(replace(string(kind), '_' => ' ')) $bound")
    end
    array = convert(Array{T}, array)
    check === nothing || check(array, fail)
    return isempty(shape) ? array[] : array
end


# Keywords under the names that the output gives them, where Julia cannot take the source's.
function qvr_respell(named, aliases...)
    return [get(Dict(aliases), string(name), name) => value for (name, value) in named]
end


# The blocks that the last `rank` axes of an array hold.
function qvr_blocks(array, rank)
    leading = CartesianIndices(size(array)[1:(end - rank)])
    return [array[Tuple(place)..., ntuple(_ -> :, rank)...] for place in leading]
end


# One array from an array of blocks, whose own axes come last.
qvr_rows(blocks) = [block[k] for block in blocks, k in LinearIndices(first(blocks))]


# An array from its entries, row by row.
function qvr_reshape(entries, shape...)
    return permutedims(reshape(entries, reverse(shape)), length(shape):-1:1)
end


# A plain array whose entries have one type.
qvr_dense(array) = convert(Array{mapreduce(typeof, promote_type, array)}, array)


qvr_concat(rows...) = [entry for row in rows for entry in row]


# The sum of the rows that are sent to each group.
function qvr_scatter(count, groups, rows)
    terms = qvr_dense(rows)
    totals = zeros(eltype(terms), count, size(terms)[2:end]...)
    for rest in CartesianIndices(size(terms)[2:end]), row in eachindex(groups)
        totals[groups[row], rest] += terms[row, rest]
    end
    return totals
end


import LinearAlgebra
qvr_symmetric(matrix) = LinearAlgebra.Symmetric(qvr_dense(matrix), :L)


# The lower factor, or NaN if the matrix is not positive definite.
function qvr_cholesky(matrix)
    root = LinearAlgebra.cholesky(qvr_symmetric(matrix); check = false)
    return LinearAlgebra.issuccess(root) ? Matrix(root.L) : fill(NaN, size(matrix))
end


function qvr_solve_lower(lower, right)
    T = promote_type(eltype(qvr_dense(lower)), eltype(qvr_dense(right)))
    solution = T[entry for entry in right]
    for i in eachindex(solution)
        for j in 1:(i - 1)
            solution[i] -= lower[i, j] * solution[j]
        end
        solution[i] /= lower[i, i]
    end
    return solution
end


function qvr_check_simplex(array, fail)
    holds(row) = all(>(0), row) && abs(sum(row) - 1) <= 1e-6
    return all(holds, qvr_blocks(array, 1)) || fail("be a simplex")
end


function qvr_check_factor(array, fail)
    holds((i, row)) = row[i] > 0 && iszero(row[(i + 1):end]) && abs(hypot(row...) - 1) <= 1e-6
    return all(block -> all(holds, enumerate(eachrow(block))), qvr_blocks(array, 2)) ||
        fail("be the factor of a correlation matrix")
end


function qvr_check_definite(array, fail)
    holds(block) = isapprox(block, block'; rtol = 1e-6) && !isnan(first(qvr_cholesky(block)))
    return all(holds, qvr_blocks(array, 2)) || fail("be symmetric and positive definite")
end


# The operand, or NaN where a function of it would throw.
qvr_within(x, low, high) = low <= x <= high ? x : oftype(x, NaN)


# A function's limit if x is 0, and NaN if not. It is a constant, so that it spoils no gradient.
qvr_edge(x, limit) = oftype(x, abs(x) < floatmin() ? limit : NaN)


qvr_log(x) = x > 0 ? log(x) : qvr_edge(x, -Inf)


qvr_log1p(x) = x > -1 ? log1p(x) : qvr_edge(x + 1, -Inf)


qvr_sqrt(x) = x > 0 ? sqrt(x) : qvr_edge(x, 0.0)


qvr_pow(x, y) = x > 0 || isinteger(y) ? x^y : qvr_edge(x, y > 0 ? 0.0 : Inf)


qvr_xlogy(x, y) = iszero(x) ? zero(x * y) : x * qvr_log(y)


qvr_xlog1py(x, y) = iszero(x) ? zero(x * y) : x * qvr_log1p(y)


qvr_log1mexp(x) = x > -log(2) ? qvr_log(-expm1(x)) : log1p(-exp(x))


qvr_sigmoid(x) = x < 0 ? exp(x) / (1 + exp(x)) : 1 / (1 + exp(-x))


qvr_softplus(x) = x < 0 ? log1p(exp(x)) : x + log1p(exp(-x))


qvr_logsigmoid(x) = -qvr_softplus(-x)


qvr_mean(terms) = sum(terms) / length(terms)


# Terms of minus infinity are left out, as their slopes may be NaN.
function qvr_logsumexp(terms)
    possible = [term for term in terms if !isinf(term) || term > 0]
    isempty(possible) && return -Inf
    top = maximum(possible)
    return isfinite(top) ? top + log(sum(term -> exp(term - top), possible)) : top
end


function qvr_softmax(logits)
    total = qvr_logsumexp(logits)
    return [exp(logit - total) for logit in logits]
end


function qvr_log_ndtr(x)
    x < 0 && return SpecialFunctions.logerfc(-x / sqrt(2)) - log(2)
    return log1p(-SpecialFunctions.erfc(x / sqrt(2)) / 2)
end


function qvr_lgamma(x)
    x > 0 && return SpecialFunctions.loggamma(x)
    return isfinite(x) ? log(pi / abs(sinpi(x))) - SpecialFunctions.loggamma(1 - x) : abs(x)
end


function qvr_log_beta(a, b)
    return a > 0 && b > 0 ? SpecialFunctions.logbeta(promote(a, b)...) : qvr_edge(min(a, b), Inf)
end


qvr_log_choose(n, k) = -qvr_log1p(n) - qvr_log_beta(k + 1, n - k + 1)


# How many terms of a series or continued fraction give full precision. The count is fixed
# beforehand, since a value can converge before its slope does.
qvr_depth(shape) = 100 + ceil(Int, 9 * sqrt(shape))


# The logs of P(a, x) and Q(a, x), the regularised incomplete gamma functions.
function qvr_gamma_tails(a, x)
    a > 0 && isfinite(a) && x >= 0 || return (NaN, NaN)
    x < floatmin() && return (-Inf, 0.0)
    isinf(x) && return (0.0, -Inf)
    front = a * log(x) - x - qvr_lgamma(a)
    rest = zero(front)
    if x < a + 1
        for k in qvr_depth(a):-1:1
            rest = x / (a + k) * (1 + rest)
        end
        lower = min(front - log(a) + log1p(rest), 0.0)
        return (lower, qvr_log1mexp(lower))
    end
    gap = x - a
    for k in qvr_depth(a):-1:1
        rest = k * (a - k) / (gap + (2k + 1) + rest)
    end
    upper = front - log(gap + 1 + rest)
    return (qvr_log1mexp(upper), upper)
end


qvr_log_gamma_p(a, x) = qvr_gamma_tails(a, x)[1]


qvr_log_gamma_q(a, x) = qvr_gamma_tails(a, x)[2]


# The log of I(a, b, x), the regularised incomplete beta function.
function qvr_log_beta_inc(a, b, x)
    a >= 0 && b > 0 && isfinite(a + b) && 0 <= x <= 1 || return NaN
    (a < floatmin() || 1 - x < floatmin()) && return 0.0
    x < floatmin() && return -Inf
    front = a * log(x) + b * log1p(-x) - qvr_log_beta(a, b)
    function fraction(a, b, x)
        rest = one(front)
        for k in qvr_depth(min(a, b)):-1:1
            span = a + (2k - 2)
            even = 1 + k * (b - k) * x / ((span + 1) * (span + 2) * rest)
            rest = 1 - (a + (k - 1)) * (a + b + (k - 1)) * x / (span * (span + 1) * even)
        end
        return min(front - qvr_log(a * rest), 0.0)
    end
    # The fraction converges quickly only below the mean.
    return x < (a + 1) / (a + b + 2) ? fraction(a, b, x) : qvr_log1mexp(fraction(b, a, 1 - x))
end
