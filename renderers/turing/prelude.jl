# The helpers of Turing outputs, beside those of renderers/common/julia/prelude.jl and in their form.


# Whether this run of the model records what `:=` assigns. One that takes a gradient does not.
function qvr_keeps_values(varinfo)
    can_tell = isdefined(DynamicPPL, :is_extracting_colon_eq_values)
    return !can_tell || DynamicPPL.is_extracting_colon_eq_values(varinfo)
end


function qvr_unlinked(law)
    throw(ArgumentError("$(law.density) has no link to unconstrained space: use PG or `predict`"))
end


# qvr_Scalar is a distribution of numbers that Distributions lacks, made from its log density and
# its sampler. Its bounds give its link to unconstrained space; if they are `nothing`, it has none.
import Random
struct qvr_Scalar{S,T,Bounds,Density,Draw,Arguments} <: UnivariateDistribution{S}
    bounds::Bounds
    density::Density
    draw::Draw
    arguments::Arguments
end
function qvr_Scalar(::Type{T}, fields...) where {T}
    return qvr_Scalar{T <: Integer ? Discrete : Continuous,T,map(typeof, fields)...}(fields...)
end
Base.eltype(::Type{<:qvr_Scalar{S,T}}) where {S,T} = T
Base.rand(rng::Random.AbstractRNG, law::qvr_Scalar) = law.draw(rng, law.arguments...)
Base.minimum(law::qvr_Scalar) = extrema(law)[1]
Base.maximum(law::qvr_Scalar) = extrema(law)[2]
Base.extrema(law::qvr_Scalar) = law.bounds === nothing ? qvr_unlinked(law) : law.bounds
Distributions.logpdf(law::qvr_Scalar{Continuous}, x::Real) = law.density(law.arguments..., x)
function Distributions.logpdf(law::qvr_Scalar{Discrete,T}, x::Real) where {T}
    return isinteger(x) ? law.density(law.arguments..., T(x)) : -Inf
end


# qvr_Array is the same for vectors and matrices. It takes its link from a distribution of the same
# support, which `like` makes from the size.
using .DynamicPPL.Bijectors: VectorBijectors
import Random
struct qvr_Array{N,S,T,Like,Density,Draw,Arguments} <: Distribution{ArrayLikeVariate{N},S}
    size::Dims{N}
    like::Like
    density::Density
    draw::Draw
    arguments::Arguments
end
function qvr_Array(::Type{T}, size::Dims{N}, fields...) where {T,N}
    S = T <: Integer ? Discrete : Continuous
    return qvr_Array{N,S,T,map(typeof, fields)...}(size, fields...)
end
Base.eltype(::Type{<:qvr_Array{N,S,T}}) where {N,S,T} = T
Base.size(law::qvr_Array) = law.size
Base.length(law::qvr_Array) = prod(law.size)
function Distributions._rand!(rng::Random.AbstractRNG, law::qvr_Array, x::AbstractArray{<:Real})
    return x .= law.draw(rng, law.arguments...)
end
function Distributions.logpdf(law::qvr_Array{N}, x::AbstractArray{<:Real,N}) where {N}
    size(x) == law.size || throw(DimensionMismatch("wanted $(law.size), found $(size(x))"))
    return law.density(law.arguments..., x)
end
for link in (:to_linked_vec, :from_linked_vec, :linked_vec_length, :linked_optic_vec)
    @eval function VectorBijectors.$link(law::qvr_Array{N,Continuous}) where {N}
        return VectorBijectors.$link(law.like === nothing ? qvr_unlinked(law) : law.like(law.size))
    end
end


# Arrays whose entries lie between two bounds.
function qvr_like_box(bounds)
    return size -> filldist(qvr_Scalar(Float64, bounds, nothing, nothing, ()), size...)
end


qvr_like_simplex((count,)) = Dirichlet(count, 1.0)


qvr_like_definite((side, _)) = Wishart(side, [float(i == j) for i in 1:side, j in 1:side])


# qvr_like_factor has the link of LKJCholesky, but with plain matrices for values.
using .DynamicPPL.Bijectors: VectorBijectors
import LinearAlgebra
struct qvr_Factors
    law::LKJCholesky{Float64}
end
qvr_like_factor((side, _)) = qvr_Factors(LKJCholesky(side, 1.0, :L))
qvr_wrap(matrix) = LinearAlgebra.Cholesky(Matrix(matrix), :L, 0)
qvr_unwrap(factor) = Matrix(factor.L)
VectorBijectors.with_logabsdet_jacobian(::typeof(qvr_wrap), x) = (qvr_wrap(x), 0.0)
VectorBijectors.with_logabsdet_jacobian(::typeof(qvr_unwrap), x) = (qvr_unwrap(x), 0.0)
function VectorBijectors.to_linked_vec(like::qvr_Factors)
    return VectorBijectors.to_linked_vec(like.law) ∘ qvr_wrap
end
function VectorBijectors.from_linked_vec(like::qvr_Factors)
    return qvr_unwrap ∘ VectorBijectors.from_linked_vec(like.law)
end
VectorBijectors.linked_vec_length(like::qvr_Factors) = VectorBijectors.linked_vec_length(like.law)
VectorBijectors.linked_optic_vec(like::qvr_Factors) = VectorBijectors.linked_optic_vec(like.law)


# Gives a distribution the bounds that follow from its parameters.
function qvr_between(law, bounds...)
    return qvr_Scalar(eltype(law), bounds, law.density, law.draw, law.arguments)
end


# The same, for each entry of a vector or matrix.
function qvr_all_between(law, bounds...)
    like = qvr_like_box(bounds)
    return qvr_Array(eltype(law), law.size, like, law.density, law.draw, law.arguments)
end


# Like arraydist for vectors or matrices, but with their own axes last.
function qvr_rowdist(laws)
    event = size(first(laws))
    density(x) = sum(map(logpdf, laws, qvr_blocks(x, length(event))))
    draw(rng) = qvr_rows([rand(rng, law) for law in laws])
    T = first(laws) isa DiscreteDistribution ? Int : Float64
    return qvr_Array(T, (size(laws)..., event...), nothing, density, draw, ())
end
