// The names that a Stan program cannot use. stanc refuses some. It passes the others on to C++,
// where they are macros of the headers that every model includes, or names that the model's class
// needs.
#include "renderers/stan/printer.h"

#include <ctype.h>
#include <string.h>

static const char KEYWORDS[] =
    "array auto break cholesky_factor_corr cholesky_factor_cov column_stochastic_matrix complex "
    "complex_matrix complex_row_vector complex_vector continue corr_matrix cov_matrix data else "
    "export extern false fatal_error for functions generated if in int jacobian lower matrix "
    "model multiplier offset ordered parameters positive_ordered print profile quantities real "
    "reject repeat return row_stochastic_matrix row_vector simplex static struct "
    "sum_to_zero_matrix sum_to_zero_vector target then transformed true tuple typedef unit_vector "
    "until upper var vector void while";

static const char LOWER_CASE_CPP[] =
    "booleantype chkder_factor chkder_log10e errno math_errhandling sched_priority sunbooleantype "
    "w_coredump w_retcode w_stopsig w_stopval w_termsig "
    "constrained_param_names get_constrained_sizedtypes get_dims get_param_names "
    "get_unconstrained_sizedtypes log_prob log_prob_impl model_base_crtp model_compile_info "
    "model_name num_params_r size_t transform_inits transform_inits_impl unconstrain_array "
    "unconstrain_array_impl unconstrained_param_names write_array write_array_impl";

// A name in capitals that starts with one of these and an underscore belongs to some library.
static const char MACRO_PREFIXES[] =
    "ADJ ATOMIC BOOST CLOCK CLONE CV CVLS DBL EIGEN FLT FP FUSION IDA IDALS INT INT16 INT32 INT64 "
    "INT8 INTMAX INTPTR KIN KINLS LC LDBL LLONG NL ODEINT PTHREAD PTRDIFF SCHAR SCHED SEEK SHRT "
    "SPARSELU STA STAN SUNDIALS SUNLS SUNMAT TBB TBBBIND TBBMALLOC TBBMALLOCPROXY UINT UINT16 "
    "UINT32 UINT64 UINT8 UINTMAX UINTPTR ULLONG ULONG WCHAR WINT XATTR";

static const char CAPITALISED_CPP[] =
    "RNG VecI VecR VecVar "
    "AIO_PRIO_DELTA_MAX BC_BASE_MAX BC_DIM_MAX BC_SCALE_MAX BC_STRING_MAX BIG_ENDIAN BIG_REAL "
    "BUFSIZ BYTE_ORDER CHARCLASS_NAME_MAX CHAR_BIT CHAR_MAX CHAR_MIN CLOCKS_PER_SEC COLAMD_NDEBUG "
    "COLL_WEIGHTS_MAX CPU_SETSIZE CSIGNAL DECIMAL_DIG DELAYTIMER_MAX DOMAIN E2BIG EACCES "
    "EADDRINUSE EADDRNOTAVAIL EADV EAFNOSUPPORT EAGAIN EALREADY EBADE EBADF EBADFD EBADMSG EBADR "
    "EBADRQC EBADSLT EBFONT EBUSY ECANCELED ECHILD ECHRNG ECOMM ECONNABORTED ECONNREFUSED "
    "ECONNRESET EDEADLK EDEADLOCK EDESTADDRREQ EDOM EDOTDOT EDQUOT EEXIST EFAULT EFBIG EHOSTDOWN "
    "EHOSTUNREACH EHWPOISON EIDRM EILSEQ EINPROGRESS EINTR EINVAL EIO EISCONN EISDIR EISNAM "
    "EKEYEXPIRED EKEYREJECTED EKEYREVOKED EL2HLT EL2NSYNC EL3HLT EL3RST ELIBACC ELIBBAD ELIBEXEC "
    "ELIBMAX ELIBSCN ELNRNG ELOOP EMEDIUMTYPE EMFILE EMLINK EMSGSIZE EMULTIHOP ENAMETOOLONG "
    "ENAVAIL ENETDOWN ENETRESET ENETUNREACH ENFILE ENOANO ENOBUFS ENOCSI ENODATA ENODEV ENOENT "
    "ENOEXEC ENOKEY ENOLCK ENOLINK ENOMEDIUM ENOMEM ENOMSG ENONET ENOPKG ENOPROTOOPT ENOSPC ENOSR "
    "ENOSTR ENOSYS ENOTBLK ENOTCONN ENOTDIR ENOTEMPTY ENOTNAM ENOTRECOVERABLE ENOTSOCK ENOTSUP "
    "ENOTTY ENOTUNIQ ENXIO EOF EOPNOTSUPP EOVERFLOW EOWNERDEAD EPERM EPFNOSUPPORT EPIPE EPROTO "
    "EPROTONOSUPPORT EPROTOTYPE ERANGE EREMCHG EREMOTE EREMOTEIO ERESTART ERFKILL EROFS ESHUTDOWN "
    "ESOCKTNOSUPPORT ESPIPE ESRCH ESRMNT ESTALE ESTRPIPE ETIME ETIMEDOUT ETOOMANYREFS ETXTBSY "
    "EUCLEAN EUNATCH EUSERS EWOULDBLOCK EXDEV EXFULL EXIT_FAILURE EXIT_SUCCESS EXPR_NEST_MAX "
    "FACADE_ITERATOR_CATEGORY_DWA20031118_HPP FD_SETSIZE FILENAME_MAX "
    "FILE_boost_type_traits_floating_point_promotion_hpp_INCLUDED "
    "FILE_boost_type_traits_integral_promotion_hpp_INCLUDED "
    "FILE_boost_type_traits_promote_hpp_INCLUDED FOPEN_MAX F_LOCK F_OK F_TEST F_TLOCK F_ULOCK "
    "GENERATION_CONTROLLED_ADAMS_BASHFORTH_MOULTON_HPP_INCLUDED GET_POINTER_DWA20021219_HPP "
    "GTHR_ACTIVE_PROXY HOST_NAME_MAX HUGE HUGE_VAL HUGE_VALF HUGE_VALL "
    "INDIRECT_TRAITS_DWA2002131_HPP INFINITY IOV_MAX ITERATOR_TRAITS_DWA200347_HPP LINE_MAX "
    "LITTLE_ENDIAN LOGIN_NAME_MAX LONG_BIT LONG_LONG_MAX LONG_LONG_MIN LONG_MAX LONG_MIN L_INCR "
    "L_SET L_XTND L_ctermid L_cuserid L_tmpnam MATH_ERREXCEPT MATH_ERRNO MAX_CANON MAX_INPUT "
    "MB_CUR_MAX MB_LEN_MAX MOD_CLKA MOD_CLKB MOD_ESTERROR MOD_FREQUENCY MOD_MAXERROR MOD_MICRO "
    "MOD_NANO MOD_OFFSET MOD_STATUS MOD_TAI MOD_TIMECONST MPW_CPLUS_WORKAROUND_GUARD MQ_PRIO_MAX "
    "M_1_PI M_1_PIl M_2_PI M_2_PIl M_2_SQRTPI M_2_SQRTPIl M_E M_El M_LN10 M_LN10l M_LN2 M_LN2l "
    "M_LOG10E M_LOG10El M_LOG2E M_LOG2El M_PI M_PI_2 M_PI_2l M_PI_4 M_PI_4l M_PIl M_SQRT1_2 "
    "M_SQRT1_2l M_SQRT2 M_SQRT2l NAME_MAX NAN NFDBITS NGROUPS_MAX NULL NZERO ONETBB_SPEC_VERSION "
    "OVERFLOW PATH_MAX PDP_ENDIAN PIPE_BUF PLOSS P_tmpdir RAND_MAX RE_DUP_MAX RTSIG_MAX R_OK "
    "SELECT_TYPE_DWA20010206_HPP SEM_VALUE_MAX SIG_ATOMIC_MAX SIG_ATOMIC_MIN SING SIZE_MAX "
    "SMALL_REAL SPARSE_COLETREE_H SSIZE_MAX STDERR_FILENO STDIN_FILENO STDOUT_FILENO SUNFALSE "
    "SUNTRUE SUN_BIG_REAL SUN_NLS_CONTINUE SUN_NLS_CONV_RECVR SUN_NLS_EXT_FAIL SUN_NLS_ILL_INPUT "
    "SUN_NLS_MEM_FAIL SUN_NLS_MEM_NULL SUN_NLS_MSG_RESIDUAL SUN_NLS_SUCCESS SUN_NLS_VECTOROP_ERR "
    "SUN_SMALL_REAL SUN_UNIT_ROUNDOFF TIMER_ABSTIME TIME_UTC TLOSS TMP_MAX TTY_NAME_MAX UCHAR_MAX "
    "UNDERFLOW UNIT_ROUNDOFF USHRT_MAX WCONTINUED WEOF WEXITED WNOHANG WNOWAIT WORD_BIT WSTOPPED "
    "WUNTRACED W_OK X_OK X_TLOSS";

static bool has_macro_prefix(const char *name) {
    size_t size = strcspn(name, "_");
    return name[size] != '\0' && strpbrk(name, "abcdefghijklmnopqrstuvwxyz") == NULL &&
           bytes_among((Bytes){name, size}, MACRO_PREFIXES);
}

bool stan_is_reserved(const char *name) {
    if (!isalpha((unsigned char)name[0]) || text_ends_with(name, "__") ||
        text_ends_with(name, "_lupdf") || text_ends_with(name, "_lupmf")) {
        return true;
    }
    if (islower((unsigned char)name[0])) {
        return text_among(name, KEYWORDS) || text_among(name, LOWER_CASE_CPP) ||
               stan_is_helper(name);
    }
    // A name that ends in an underscore is what a reserved one is changed to.
    return !text_ends_with(name, "_") &&
           (has_macro_prefix(name) || text_among(name, CAPITALISED_CPP));
}
